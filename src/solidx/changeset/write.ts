import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, relative, sep } from 'node:path';
import { InputError, messageOf } from '../../runtime/errors.js';
import { withLock } from '../lock.js';
import { GITIGNORE, statePath } from '../platform/state.js';
import { type Project, projectAt } from '../project.js';
import {
  missingFolders,
  placeFiles,
  readExact,
  realPathInside,
  stageFiles,
  stagingPath,
  staleError,
} from './files.js';
import { type Packed, unpackPreviewed } from './packed.js';
import {
  type ChangeRecord,
  changesInForce,
  checkVersion,
  readChangeRecord,
  recordFile,
  recordNumbers,
  recordText,
} from './records.js';
import { CHANGESET_VERSION, type FileChange, type FileChanges, PENDING, RECORDS } from './types.js';

const PROTECTED_FOLDERS = ['.git', '.armature'];

type Root = Pick<Project, 'root'>;

/**
 * Changes every file and the database, or nothing, and only if each file is still as it was at the preview.
 * The database goes first: code that is ahead of its tables erases columns, while older code meets the guards.
 */
export async function writeChangeset(project: Root, changeset: FileChanges): Promise<void> {
  if (changeset.files.length === 0 && !changeset.undoes) return;
  const root = realpathSync.native(project.root);
  // Checked before the lock too, so that a refusal leaves no folder behind.
  if (!existsSync(join(root, RECORDS))) checkUnchanged(locate(root, changeset));
  const write = (): Promise<void> => withRecords(root, () => commit(root, changeset));
  // No build may be starting while the tables move.
  await (migrates(changeset) ? withLock(statePath({ root }, 'up'), {}, write) : write());
}

export async function writePreviewed(project: Root, packed: Packed<FileChanges>): Promise<void> {
  checkVersion(packed.version ?? CHANGESET_VERSION, 'This change');
  return writeChangeset(project, unpackPreviewed(project.root, packed));
}

/** Settles a change whose writer was killed. Returns it if it was taken back. Costs one `stat` when there is none. */
export async function recoverChangeset(project: Root): Promise<FileChanges | undefined> {
  if (!existsSync(join(project.root, PENDING))) return undefined;
  const root = realpathSync.native(project.root);
  return withRecords(root, () => settle(root));
}

async function commit(root: string, changeset: FileChanges): Promise<void> {
  await settle(root);
  const files = locate(root, changeset);
  checkUnchanged(files);
  const [undone] = changeset.undoes ? changesInForce(root) : [];
  if (undone?.number !== changeset.undoes)
    throw new InputError('Another change was made since the preview, so nothing was undone. Undo again.');
  const record: ChangeRecord = {
    version: CHANGESET_VERSION,
    writtenAt: new Date().toISOString(),
    createdFolders: missingFolders(files.map(({ file }) => file)).map((folder) => relative(root, folder)),
    changeset,
  };
  const pending = join(root, PENDING);
  rmSync(stagingPath(pending), { force: true });
  writeFileSync(stagingPath(pending), recordText(record), { flag: 'wx', mode: 0o600, flush: true });
  renameSync(stagingPath(pending), pending);
  try {
    const contents = files.map(({ file, after }) => ({ file, text: after }));
    stageFiles(contents);
    if (migrates(changeset))
      await (await import('../migrate/run.js')).runMigration(projectAt(root) as Project, changeset.migration);
    placeFiles(contents);
    close(root, undone);
  } catch (error) {
    // A refusal comes before the commit, so there is no need to ask a database that may be out of reach.
    if (!(await settle(root, !(error instanceof InputError)))) return;
    if (error instanceof InputError) throw error;
    throw new Error(`The change could not be written, so none of it was: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

/** The files follow the database: on if it was migrated, and otherwise back. */
async function settle(root: string, mayHaveMigrated = true): Promise<FileChanges | undefined> {
  const pending = join(root, PENDING);
  if (!existsSync(pending)) return undefined;
  const { changeset, createdFolders } = readChangeRecord(pending);
  const goesOn =
    mayHaveMigrated &&
    migrates(changeset) &&
    (await (await import('../migrate/run.js')).wasCommitted(projectAt(root) as Project, changeset.migration));
  const files = locate(root, changeset);
  for (const staged of files.map(({ file }) => stagingPath(file))) {
    if (lstatSync(staged, { throwIfNoEntry: false })?.isFile()) rmSync(staged);
  }
  const [from, to] = goesOn ? (['before', 'after'] as const) : (['after', 'before'] as const);
  // A file that matches neither side was edited by hand since, and that edit stays.
  const contents = files
    .filter((change) => readExact(change.file) === change[from])
    .map((change) => ({ file: change.file, text: change[to] }));
  stageFiles(contents);
  placeFiles(contents);
  const { undoes } = changeset;
  if (goesOn) return void close(root, undoes ? readChangeRecord(recordFile(root, undoes)) : undefined);
  removeIfEmpty(root, createdFolders);
  rmSync(pending);
  return changeset;
}

function close(root: string, undone: ChangeRecord | undefined): void {
  removeIfEmpty(root, undone?.createdFolders ?? []);
  renameSync(join(root, PENDING), recordFile(root, (recordNumbers(root)[0] ?? 0) + 1));
}

function migrates(
  changeset: FileChanges,
): changeset is FileChanges & Required<Pick<FileChanges, 'migration'>> {
  return changeset.migration?.runBy === 'change';
}

function removeIfEmpty(root: string, folders: string[]): void {
  for (const path of folders) {
    const folder = realPathInside(root, path);
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
}

function withRecords<T>(root: string, work: () => Promise<T>): Promise<T> {
  const records = realPathInside(root, RECORDS);
  mkdirSync(records, { recursive: true });
  const ignoreFile = realPathInside(root, '.armature/.gitignore');
  if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, GITIGNORE);
  return withLock(records, {}, work);
}

function locate(root: string, changeset: FileChanges): (FileChange & { file: string })[] {
  return changeset.files.map((change) => {
    const file = realPathInside(root, change.path);
    const folders = relative(root, file).toLowerCase().split(sep);
    const owner = PROTECTED_FOLDERS.find((name) => folders.includes(name));
    if (owner) throw new InputError(`${change.path} is inside ${owner}, which a change may not touch.`);
    return { ...change, file };
  });
}

function checkUnchanged(files: (FileChange & { file: string })[]): void {
  const stale = files.filter(({ file, before }) => readExact(file) !== before).map(({ path }) => path);
  if (stale.length > 0) throw staleError(stale);
}
