import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../runtime/errors.js';
import type { ToolContext } from '../../runtime/tool.js';
import { PENDING } from '../../solidx/changeset/types.js';
import { findProject, type Project } from '../../solidx/project.js';
import { refuseUntrustedDatabase } from './consent.js';

/** Calls that read or change the project's metadata depend on those before them. */
export const PROJECT_LANE = (): string => 'project';

/** The session's folder already reflects SOLIDX_PROJECT_ROOT, and a later change of it must not move the session. */
export function findProjectFor(folder: string): Project | undefined {
  return findProject(folder, {});
}

export function projectFor(folder: string): Project {
  const project = findProjectFor(folder);
  if (project) return project;
  throw new InputError(
    `There is no SolidX project in ${folder}. Make one first, with solid_new or "armature new DIR".`,
  );
}

/** The project, once any change whose writer was killed has been finished or taken back. */
export async function settledProject(folder: string): Promise<Project> {
  const project = projectFor(folder);
  await settleChanges(project.root);
  return project;
}

/** Settling may start the project's database, so it needs the folder to be trusted. True if there was a change. */
export async function settleChanges(root: string): Promise<boolean> {
  if (!existsSync(join(root, PENDING))) return false;
  refuseUntrustedDatabase(root);
  await (await import('../../solidx/changeset/write.js')).recoverChangeset({ root });
  return true;
}

export function adviceToStart({ call }: ToolContext): string {
  const how = call.run.direct?.viaMcp ? 'Call solid_up' : 'Run "armature up" (/up in the chat)';
  return `${how} to build and start it.`;
}
