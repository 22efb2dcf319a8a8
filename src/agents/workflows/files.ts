import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { armatureHome } from '../../config/paths.js';
import { PROJECT_WORKFLOWS } from '../../config/project.js';

export const YAML_ENDING = /\.ya?ml$/i;

export interface Place {
  /** The project, or else the working folder. */
  folder: string;
  env: NodeJS.ProcessEnv;
}

export interface WorkflowFile {
  name: string;
  file: string;
  /** A project's file counts only once it is trusted. */
  inProject: boolean;
}

export function homeWorkflows(env: NodeJS.ProcessEnv): string {
  return join(armatureHome(env), 'workflows');
}

/** The project's come first. */
export function workflowFiles({ folder, env }: Place): WorkflowFile[] {
  const home = homeWorkflows(env);
  return [...new Set([resolve(folder, PROJECT_WORKFLOWS), home])].flatMap((source) =>
    (statSync(source, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(source) : [])
      .filter((name) => YAML_ENDING.test(name) && !name.startsWith('.'))
      .sort()
      .map((name) => ({
        name: name.replace(YAML_ENDING, '').toLowerCase().replaceAll(' ', '-'),
        file: join(source, name),
        inProject: source !== home,
      })),
  );
}
