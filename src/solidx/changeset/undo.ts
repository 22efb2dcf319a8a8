import { InputError } from '../../runtime/errors.js';
import { NO_ROWS, previewRows, type RowPlan } from '../migrate/plan.js';
import { asideSchema } from '../migrate/sql.js';
import { invert, isHarmless } from '../migrate/steps.js';
import type { Migration } from '../migrate/types.js';
import type { RunOptions } from '../platform/stage.js';
import type { Project } from '../project.js';
import { readExact, realPathInside } from './files.js';
import { merge } from './merge.js';
import { changesInForce } from './records.js';
import { CHANGESET_VERSION, type FileChange, type Undo } from './types.js';
import { recoverChangeset } from './write.js';

/** The change that takes back the latest one in force, or undefined if there is none. Writes nothing. */
export async function planUndo(project: Project, options: RunOptions = {}): Promise<Undo | undefined> {
  await recoverChangeset(project);
  const [record] = changesInForce(project.root);
  if (!record) return undefined;
  const { summary, migration } = record.changeset;
  const notes: string[] = [];
  const files = record.changeset.files.flatMap((change) => {
    const current = readExact(realPathInside(project.root, change.path));
    if (current === change.before) return [];
    if (current !== change.after) notes.push(`${change.path} was edited since, and that edit stays.`);
    return { path: change.path, before: current, after: withoutChange(change, current) };
  });
  const rows = migration ? await planReturn(project, migration, options) : NO_ROWS;
  const undone = summary
    .filter((line) => !/^(Rows of|Generate the)/.test(line))
    .map((line) => `Undo: ${line}`);
  return {
    version: CHANGESET_VERSION,
    undoes: record.number,
    writtenAt: record.writtenAt,
    summary: [...undone, ...rows.summary],
    notes: [...notes, ...rows.notes],
    files,
    migration: rows.migration,
    losesData: rows.losesData,
  };
}

/** The file as it would be had the change never been made, with whatever was edited since. */
function withoutChange({ path, before, after }: FileChange, current: string | null): string | null {
  if (current === after) return before;
  const merged =
    before === null || after === null || current === null ? undefined : merge(after, before, current);
  if (merged !== undefined) return merged;
  throw new InputError(
    `${path} was ${current === null ? 'deleted' : 'edited'} after that change, and undoing it would overwrite the edit. Nothing was undone. Save the edit elsewhere and take it back first, or make the opposite change.`,
  );
}

async function planReturn(project: Project, migration: Migration, options: RunOptions): Promise<RowPlan> {
  const steps = invert(migration.steps, asideSchema(migration.id));
  if (migration.runBy === 'synchronize') {
    // Nothing was set aside.
    const plain = steps.map((step) => ({ ...step, restoreFrom: undefined }));
    return plain.every(isHarmless) ? NO_ROWS : previewRows(project, plain, 'change', options);
  }
  if (migration.runBy === 'change') return previewRows(project, steps, 'change', options);

  const [{ withDatabase }, { migrationsRun }, { migrationName }] = await Promise.all([
    import('../migrate/connect.js'),
    import('../migrate/run.js'),
    import('../migrate/migration-file.js'),
  ]);
  const note =
    'If its migration has run on another database, revert it there first ("typeorm migration:revert").';
  const done = await withDatabase(project, options, migrationsRun);
  if (!done?.has(migrationName(migration.id))) return { ...NO_ROWS, notes: [note] };
  const plan = await previewRows(project, steps, 'change', options);
  return {
    ...plan,
    migration: plan.migration && { ...plan.migration, reverts: migration.id },
    notes: [...plan.notes, note],
  };
}
