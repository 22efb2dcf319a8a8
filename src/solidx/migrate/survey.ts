import type pg from 'pg';
import { counted, visibleText } from '../../runtime/text.js';
import { asideOf, conversion, sourceOf, TRY_CAST, valueFor } from './conversion.js';
import { literal, quoted } from './sql.js';
import { newRowNames } from './statements.js';
import { isHarmless } from './steps.js';
import { readTables, type Tables, tableExists } from './tables.js';
import type { Column, ColumnStep, MediaStep, Step, TableStep } from './types.js';

const MOST_EXAMPLES = 3;
const LONGEST_EXAMPLE = 40;

/** What a step would do to the rows that are there now. */
export interface Outcome {
  /** The step as this database needs it; absent if it has nothing to do here. */
  step?: Step;
  lost: number;
  /** In words. */
  effect?: string;
  /** Why it cannot be done, and the remedy. */
  obstacle?: string;
}

/** Only reads. */
export async function survey(client: pg.Client, steps: Step[]): Promise<Outcome[]> {
  const tables = await readTables(client);
  await client.query(TRY_CAST);
  const possible: Step[] = [];
  for (const step of steps)
    possible.push((await hasCopy(client, step)) ? step : { ...step, restoreFrom: undefined });
  const waiting = new Map(
    possible
      .filter(({ kind, restoreFrom }) => kind === 'table' && restoreFrom)
      .map(({ table, restoreFrom }) => [table, `${restoreFrom}.${quoted(table)}`]),
  );
  const added = steps.flatMap((step) => (step.kind === 'table' && step.action === 'add' ? step.table : []));
  const database = { client, tables, waiting, added: new Set(added) };
  const outcomes: Outcome[] = [];
  for (const step of possible) outcomes.push(await outcomeOf(database, step));
  return outcomes;
}

interface Database {
  client: pg.Client;
  tables: Tables;
  /** Where each table that comes back is read meanwhile. */
  waiting: Map<string, string>;
  /** The tables that these steps make or bring back. */
  added: Set<string>;
}

async function hasCopy(client: pg.Client, step: Step): Promise<boolean> {
  if (!step.restoreFrom || step.kind === 'media') return false;
  const copy =
    step.kind === 'table'
      ? step.action === 'add' && `${step.restoreFrom}.${quoted(step.table)}`
      : step.to && asideOf(step.restoreFrom, step, step.to);
  return copy ? tableExists(client, copy) : false;
}

async function outcomeOf(database: Database, step: Step): Promise<Outcome> {
  if (step.kind === 'media') return mediaOutcome(database, step);
  if (step.kind === 'table') return tableOutcome(database, step);
  const columns = database.tables.get(step.table);
  if (!columns || (!step.to && !columns.includes(sourceOf(step).name))) return { lost: 0 };
  if (isHarmless(step)) return { step, lost: 0 };
  const target = step.to?.target?.table;
  const looksUp =
    target && (step.backfill !== undefined || (step.from && step.from.target?.table !== target));
  if (looksUp && !database.tables.has(target) && !database.added.has(target))
    return { lost: 0, obstacle: `The table ${target} has not been made yet. Run "armature up" first.` };
  return columnOutcome(step, await tally(database, step, columns));
}

async function mediaOutcome({ client, tables }: Database, step: MediaStep): Promise<Outcome> {
  if (step.action === 'add' || !tables.has('ss_media')) return { lost: 0 };
  const lost = await count(
    client,
    `ss_media JOIN ss_field_metadata f ON f.id = field_metadata_id JOIN ss_model_metadata m ON m.id = f.model_id
     WHERE m.table_name = ${literal(step.table)} AND f.name = ${literal(step.field)}`,
  );
  return { lost, effect: lost > 0 ? `${counted(lost, 'upload')} detached` : undefined };
}

async function tableOutcome(database: Database, step: TableStep): Promise<Outcome> {
  const { client, tables, waiting } = database;
  const rows = tables.has(step.table) ? await count(client, quoted(step.table)) : undefined;
  const noun = step.links ? 'link' : 'row';
  if (step.action === 'drop')
    return rows === undefined
      ? { lost: 0 }
      : { step, lost: rows, effect: rows > 0 ? `${counted(rows, noun)} removed` : `no ${noun} is lost` };
  const copy = waiting.get(step.table);
  if (!copy) return { step, lost: 0 };
  if (rows)
    return {
      lost: 0,
      obstacle: `The table ${step.table} was made again, and has ${counted(rows, noun)}. Empty or rename it first.`,
    };
  // No foreign key would accept a link to a row that was deleted while the table was set aside.
  for (const column of step.columns) {
    if (!column.target) continue;
    const condition = `${quoted(column.name)} NOT IN (SELECT id FROM ${quoted(column.target.table)})`;
    const dangling = await count(client, `${copy} WHERE ${condition}`, standIns(database, [column]));
    if (dangling > 0)
      return {
        lost: 0,
        obstacle: `${counted(dangling, noun)} in ${copy} point, by ${column.name}, at rows that were deleted since. Delete or mend those there first.`,
      };
  }
  return { step, lost: 0, effect: `${counted(await count(client, copy), noun)} restored` };
}

/** How many rows meet each fate, with examples. */
interface Tally {
  lost: number;
  restored: number;
  kept: number;
  filled: number;
  empty: number;
  unconverted: string[];
  repeated: string[];
  /** Whether the column can hold the backfill. */
  fits: boolean;
}

async function tally(database: Database, step: ColumnStep, columns: string[]): Promise<Tally> {
  const { to, backfill } = step;
  const from = sourceOf(step);
  const table = quoted(step.table);
  const rows = columns.includes(from.name)
    ? table
    : `(SELECT *, ${literal(from.default)}::${from.type} AS ${quoted(from.name)} FROM ${table})`;
  const made = step.newRows && to?.target;
  const prefix = standIns(
    database,
    [from, to],
    made &&
      `SELECT at AS id, name AS ${quoted(made.key ?? '')} FROM (${newRowNames(step, from, rows)}) wanted`,
  );
  const together = (to?.unique ?? []).slice(1).map((name) => `, t.${quoted(name)}`);
  // One more than is shown tells whether there are others.
  const examples = (query: string): string => `ARRAY(${query} LIMIT ${MOST_EXAMPLES + 1})`;
  const {
    rows: [found],
  } = await database.client.query(
    `WITH ${[...prefix, `converted AS (${conversion(step, rows)})`].join(', ')}
     SELECT count(*) FILTER (WHERE lost)::int AS lost, count(*) FILTER (WHERE restored AND new IS NOT NULL)::int AS restored,
       count(*) FILTER (WHERE NOT lost AND NOT restored AND old IS NOT NULL AND new IS NOT NULL)::int AS kept,
       count(*) FILTER (WHERE NOT restored AND old IS NULL AND new IS NOT NULL)::int AS filled,
       count(*) FILTER (WHERE new IS NULL)::int AS empty,
       ${examples(`SELECT DISTINCT shown FROM converted WHERE lost ORDER BY 1`)} AS unconverted,
       ${examples(`SELECT new::text FROM converted JOIN ${table} t USING (id) WHERE ${Boolean(to?.unique)} AND new IS NOT NULL GROUP BY new::text${together.join('')} HAVING count(*) > 1 ORDER BY 1`)} AS repeated,
       ${to && backfill !== undefined ? `(${valueFor(to, literal(backfill))}) IS NOT NULL` : 'true'} AS fits
     FROM converted`,
  );
  return found;
}

function columnOutcome(step: ColumnStep, found: Tally): Outcome {
  const { to, backfill } = step;
  const { lost, restored, kept, filled, empty, unconverted, repeated, fits } = found;
  if (!to) return { step, lost, effect: lost > 0 ? `${counted(lost, 'value')} removed` : 'no value is lost' };

  const effects = [
    restored > 0 && `${counted(restored, 'value')} restored`,
    (kept > 0 || restored + filled + lost === 0) && `${counted(kept, 'value')} kept`,
    filled > 0 && `${counted(filled, 'row')} given ${listed([backfill ?? to.default ?? ''])}`,
    lost > 0 &&
      `${lost.toLocaleString('en')} ${lost === 1 ? 'does' : 'do'} not convert: ${listed(unconverted)}`,
  ];
  const remedy =
    step.restoreFrom === undefined && step.given === undefined
      ? 'Give a `backfill` value for them, or leave it optional.'
      : 'Add the field again by a blueprint with a `backfill`, or delete those rows.';
  const obstacles = [
    !fits &&
      `The backfill ${listed([backfill ?? ''])} is not ${to.target ? `the user key of a row of ${to.target.table}` : 'a value that this field can hold'}.`,
    to.required && empty > 0 && `It is required, but ${counted(empty, 'row')} would have no value. ${remedy}`,
    repeated.length > 0 &&
      `It is unique, but rows would share ${listed(repeated)}. Make their values differ first.`,
  ];
  return {
    step,
    lost,
    effect: effects.filter(Boolean).join('; '),
    obstacle: obstacles.find((each) => each !== false) || undefined,
  };
}

/** Common table expressions that stand for related tables which the migration has yet to make or bring back. */
function standIns({ tables, waiting }: Database, columns: (Column | undefined)[], made?: string): string[] {
  const queries = new Map<string, string>();
  for (const target of columns.flatMap((column) => column?.target ?? [])) {
    const { table, key = 'id' } = target;
    const empty = `SELECT 0 AS id${key === 'id' ? '' : `, ''::text AS ${quoted(key)}`} WHERE false`;
    if (made) queries.set(table, made);
    else if (waiting.has(table)) queries.set(table, `SELECT * FROM ${waiting.get(table)}`);
    else if (!tables.has(table)) queries.set(table, empty);
    else if (!tables.get(table)?.includes(key))
      queries.set(table, `SELECT *, NULL::text AS ${quoted(key)} FROM ${quoted(table)}`);
  }
  return [...queries].map(([table, query]) => `${quoted(table)} AS (${query})`);
}

async function count(client: pg.Client, from: string, prefix: string[] = []): Promise<number> {
  const { rows } = await client.query(
    `${prefix.length > 0 ? `WITH ${prefix.join(', ')} ` : ''}SELECT count(*)::int AS count FROM ${from}`,
  );
  return rows[0].count;
}

function listed(values: string[]): string {
  const short = (value: string): string =>
    value.length > LONGEST_EXAMPLE ? `${value.slice(0, LONGEST_EXAMPLE)}…` : value;
  const shown = values.map((value, index) => (index < MOST_EXAMPLES ? JSON.stringify(short(value)) : '…'));
  return visibleText(shown.join(', '));
}
