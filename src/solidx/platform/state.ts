import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../config/replace-file.js';
import type { Project } from '../project.js';

const VERSION = 1;
const RUN_FOLDER = '.armature/run';
/** For `.armature`: a team shares its settings and workflows, and nothing else in there. */
export const GITIGNORE = '/*\n!/settings.yaml\n!/workflows\n';

/** A path in the project's folder for what Armature runs, which is private and hidden from git. */
export function statePath(project: Pick<Project, 'root'>, ...segments: string[]): string {
  const folder = join(project.root, RUN_FOLDER);
  const ignoreFile = join(folder, '../.gitignore');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, GITIGNORE);
  return join(folder, ...segments);
}

/** These records only save work, so one that is unreadable or of another version counts as absent. */
export function readRecord<T>(project: Project, name: string): T | undefined {
  try {
    const { version, value } = JSON.parse(
      readFileSync(join(project.root, RUN_FOLDER, `${name}.json`), 'utf8'),
    );
    return version === VERSION ? value : undefined;
  } catch {
    return undefined;
  }
}

export function writeRecord<T>(project: Project, name: string, value: T): void {
  replaceFile(statePath(project, `${name}.json`), JSON.stringify({ version: VERSION, value }), 0o600);
}
