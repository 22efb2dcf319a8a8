import { appendFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { trustInstalledCode } from '../../config/trust.js';
import { InputError, messageOf } from '../../runtime/errors.js';
import { lockFile, withLock } from '../lock.js';
import { type Project, projectAt } from '../project.js';
import { newSettings } from './configure.js';
import { describeDatabase, ensureDatabase } from './database.js';
import { ENV_FILE, type Env, readEnv, updateEnv } from './env.js';
import { scaffold } from './scaffold.js';
import { type RunOptions, StageError } from './stage.js';

/** The project is put together here, so that its folder holds either all of it or none. */
const STAGING = '.armature-new';
const HARMLESS = new Set([STAGING, lockFile(STAGING), '.git', '.DS_Store']);
const GITIGNORE = [
  'node_modules',
  'dist',
  '.env',
  '.env.*',
  '.armature/*',
  '!.armature/settings.yaml',
  '!.armature/workflows',
  'logs',
  'media-uploads',
  'media-files-storage',
];

/** Makes a SolidX project in `dir`, which must be new or empty, and starts its database. */
export async function createProject(
  dir: string,
  options: RunOptions = {},
): Promise<{ project: Project; report: string }> {
  const root = resolve(dir);
  refuseUnlessEmpty(root);
  const settings = await newSettings(basename(root), process.env);
  const firstMade = makeFolder(root);
  const origin = await withLock(join(root, STAGING), options, () => fill(root, settings, options))
    .finally(() => rm(lockFile(join(root, STAGING)), { force: true }))
    .catch((error: unknown) => {
      if (firstMade) removeEmptyFolders(root, firstMade);
      throw error;
    });
  const project = projectIn(root);
  trustInstalledCode(root);
  const report = [`Created a SolidX project in ${root}.`, origin, await databaseReport(project, options)];
  return { project, report: report.join('\n') };
}

async function fill(root: string, settings: Env, options: RunOptions): Promise<string> {
  refuseUnlessEmpty(root);
  const staging = join(root, STAGING);
  await rm(staging, { recursive: true, force: true });
  mkdirSync(staging);
  try {
    const made = await scaffold(staging, basename(root), settings, options);
    updateEnv(projectIn(made.root), settings);
    appendFileSync(join(made.root, '.gitignore'), `${GITIGNORE.join('\n')}\n`);
    refuseUnlessEmpty(root);
    for (const entry of readdirSync(made.root)) renameSync(join(made.root, entry), join(root, entry));
    return made.origin;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** The project is whole by now and `up` tries again, so a database that fails is reported, not thrown. */
async function databaseReport(project: Project, options: RunOptions): Promise<string> {
  try {
    await ensureDatabase(project, options);
    return `Database: ${describeDatabase(readEnv(project))}. Settings and secrets are in ${ENV_FILE}.`;
  } catch (error) {
    return options.signal?.aborted ? 'Its database will start with "armature up".' : messageOf(error);
  }
}

function projectIn(root: string): Project {
  const project = projectAt(root);
  if (project) return project;
  throw new StageError('install', '  It wrote no solid-api/package.json.', 'Run the command again.');
}

function refuseUnlessEmpty(root: string): void {
  if (!existsSync(root)) return;
  if (!statSync(root).isDirectory()) throw new InputError(`${root} is a file. Name a new or empty folder.`);
  const entry = readdirSync(root).find((name) => !HARMLESS.has(name));
  if (entry === undefined) return;
  if (projectAt(root)) {
    throw new InputError(
      `${root} is already a SolidX project. Run "armature up" in it, or name a new folder.`,
    );
  }
  throw new InputError(`${root} is not empty (it holds ${entry}). Name a new or empty folder.`);
}

function makeFolder(root: string): string | undefined {
  try {
    return mkdirSync(root, { recursive: true });
  } catch (error) {
    throw new InputError(
      `${root} cannot be made (${messageOf(error)}). Name a folder that you can write to.`,
    );
  }
}

function removeEmptyFolders(deepest: string, highest: string): void {
  for (let dir = deepest; dir.startsWith(highest) && readdirSync(dir).length === 0; dir = dirname(dir)) {
    rmdirSync(dir);
  }
}
