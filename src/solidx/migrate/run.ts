import type pg from 'pg';
import { InputError, messageOf } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { stopApi } from '../platform/api.js';
import { synchronizes } from '../platform/env.js';
import type { Project } from '../project.js';
import { withDatabase } from './connect.js';
import { sourceOf } from './conversion.js';
import { migrationName } from './migration-file.js';
import { asideSchema, quoted } from './sql.js';
import { constraintsFor, guardsFor, statementsFor, unguard } from './statements.js';
import { type Outcome, survey } from './survey.js';
import { readTables, tableExists } from './tables.js';
import type { Migration } from './types.js';

/** Held to the end of a migration, so that whoever asks about it waits for the outcome. */
const LOCK = "SELECT pg_advisory_xact_lock(hashtext('armature'))";

/** Migrates in one transaction, whose commit is also that of the change. */
export async function runMigration(project: Project, migration: Migration): Promise<void> {
  await withDatabase(project, {}, async (client) => {
    const tables = await readTables(client);
    const touched = [...new Set(migration.steps.map(({ table }) => table))].filter((table) =>
      tables.has(table),
    );
    if (touched.length === 0 && !migration.steps.some(({ restoreFrom }) => restoreFrom)) return;
    await client.query(`BEGIN; ${LOCK}; SET LOCAL lock_timeout = '20s'`);
    if (touched.length > 0) await client.query(`LOCK TABLE ${touched.map(quoted).join(', ')}`);
    const outcomes = await survey(client, migration.steps);
    checkApproved(migration, outcomes);

    const steps = outcomes.flatMap(({ step }) => step ?? []);
    if (steps.length === 0 && !migration.reverts) return;
    const aside = asideSchema(migration.id);
    const statements = [
      ...steps.flatMap((step) => (step.kind === 'column' ? unguard(step.table, sourceOf(step)) : [])),
      ...statementsFor(steps, aside),
      ...(synchronizes(project) ? guardsFor(steps) : constraintsFor(steps)),
      `CREATE SCHEMA IF NOT EXISTS ${aside}`,
    ];
    for (const sql of statements) await client.query(sql);
    if (migration.reverts)
      await client.query('DELETE FROM migrations WHERE name = $1', [migrationName(migration.reverts)]);
    // The running build would read and write the old columns.
    await stopApi(project);
    await client.query('COMMIT');
  }).catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    throw new Error(`the database refused the migration: ${messageOf(error)}`, { cause: error });
  });
}

/** True if the migration was committed: its schema appears with it. */
export async function wasCommitted(project: Project, { id }: Migration): Promise<boolean> {
  const found = await withDatabase(project, {}, async (client) => {
    await client.query(LOCK);
    return (await client.query('SELECT to_regnamespace($1) AS found', [asideSchema(id)])).rows[0].found;
  });
  return Boolean(found);
}

export function checkApproved({ steps, approved }: Migration, outcomes: Outcome[]): void {
  for (const [index, { lost, obstacle }] of outcomes.entries()) {
    const allowed = approved[index] ?? 0;
    const excess =
      lost > allowed && `It would now lose ${counted(lost, 'value')}, and ${allowed} were approved.`;
    if (obstacle || excess)
      throw new InputError(
        `The rows of ${steps[index]?.place} changed since the preview, so they were left as they are. ${obstacle ?? excess}`,
      );
  }
}

/** The TypeORM migrations that this database has run. */
export async function migrationsRun(client: pg.Client): Promise<Set<string>> {
  if (!(await tableExists(client, 'migrations'))) return new Set();
  return new Set((await client.query('SELECT name FROM migrations')).rows.map(({ name }) => name));
}
