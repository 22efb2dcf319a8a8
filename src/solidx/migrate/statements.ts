import { SYSTEM_COLUMNS } from './columns.js';
import { asideOf, conversion, renamedText, sourceOf, TRY_CAST } from './conversion.js';
import { constraintName, literal, nameFor, quoted } from './sql.js';
import { isHarmless } from './steps.js';
import type { Column, ColumnStep, Step, TableStep } from './types.js';

/** Holds a view of each changed column. PostgreSQL then refuses an older build that would drop the column. */
export const GUARDS = 'armature_guard';

/** The SQL that takes the tables through these steps, and that leaves what it replaces in the schema `aside`. */
export function statementsFor(steps: Step[], aside: string): string[] {
  const setsAside = steps.some((step) => !isHarmless(step));
  // A migration that was reverted and is run again must not overwrite its first copy.
  const preparation = [
    TRY_CAST,
    `DO $$ BEGIN IF to_regnamespace('${aside}') IS NOT NULL THEN EXECUTE 'ALTER SCHEMA ${aside} RENAME TO ${aside}_' || txid_current(); END IF; END $$`,
    `CREATE SCHEMA ${aside}`,
  ];
  const changes = steps.flatMap((step) => {
    if (step.kind === 'media') return [];
    return step.kind === 'table' ? tableStatements(step, aside) : columnStatements(step, aside);
  });
  return setsAside ? [...preparation, ...changes] : changes;
}

/** The indexes and foreign keys, which synchronize makes by itself where it is on. */
export function constraintsFor(steps: Step[]): string[] {
  return steps.flatMap((step) => {
    const table = quoted(step.table);
    return columnsLeftBy(step).flatMap((column) => {
      const { name, unique, indexed, target } = column;
      const index = (kind: string, columns: string[]): string =>
        `CREATE ${kind} IF NOT EXISTS ${constraintName('IDX', step.table, columns)} ON ${table} (${columns.map(quoted).join(', ')})`;
      const key = constraintName('FK', step.table, [name]);
      const statements = [
        unique && index('UNIQUE INDEX', unique),
        indexed && index('INDEX', [name]),
        target &&
          `ALTER TABLE ${table} DROP CONSTRAINT IF EXISTS ${key}, ADD CONSTRAINT ${key} FOREIGN KEY (${quoted(name)}) REFERENCES ${quoted(target.table)} ON DELETE ${target.onDelete} ON UPDATE ${target.onUpdate ?? 'NO ACTION'}`,
      ];
      return step.legacy ? [] : statements.filter((each) => typeof each === 'string');
    });
  });
}

export function guardsFor(steps: Step[]): string[] {
  const views = steps.flatMap((step) =>
    step.kind === 'column' && step.to
      ? [
          unguard(step.table, step.to),
          `CREATE VIEW ${GUARDS}.${nameFor(step.table, step.to.name)} AS SELECT ${quoted(step.to.name)} FROM ${quoted(step.table)} WHERE false`,
        ]
      : [],
  );
  return views.length > 0 ? [`CREATE SCHEMA IF NOT EXISTS ${GUARDS}`, ...views] : [];
}

export function unguard(table: string, { name }: Column): string {
  return `DROP VIEW IF EXISTS ${GUARDS}.${nameFor(table, name)}`;
}

function columnsLeftBy(step: Step): Column[] {
  if (step.kind === 'column') return step.to ? [step.to] : [];
  if (step.kind === 'media' || step.action === 'drop') return [];
  return step.links ? step.columns : [...SYSTEM_COLUMNS, ...step.columns];
}

function definition({ name, type, required, default: value }: Column): string {
  return `${quoted(name)} ${type}${required ? ' NOT NULL' : ''}${value === undefined ? '' : ` DEFAULT ${literal(value)}`}`;
}

/** A dropped table is moved whole, so that taking the step back restores all that was on it. */
function tableStatements(step: TableStep, aside: string): string[] {
  const table = quoted(step.table);
  if (step.action === 'drop') {
    return [
      `DO $$ DECLARE key name; BEGIN FOR key IN SELECT conname FROM pg_constraint WHERE contype = 'f' AND conrelid = ${literal(table)}::regclass LOOP EXECUTE format('ALTER TABLE %I DROP CONSTRAINT %I', ${literal(step.table)}, key); END LOOP; END $$`,
      `ALTER TABLE ${table} SET SCHEMA ${aside}`,
    ];
  }
  if (step.restoreFrom) {
    return [
      // An older build may have made it again since.
      `DO $$ BEGIN IF to_regclass(${literal(table)}) IS NOT NULL THEN IF EXISTS (SELECT FROM ${table}) THEN RAISE 'The table % exists and has rows.', ${literal(table)}; END IF; DROP TABLE ${table} CASCADE; END IF;
  EXECUTE format('ALTER TABLE ${step.restoreFrom}.%I SET SCHEMA %I', ${literal(step.table)}, current_schema()); END $$`,
    ];
  }
  const key = step.links
    ? `PRIMARY KEY (${step.columns.map(({ name }) => quoted(name)).join(', ')})`
    : 'id serial PRIMARY KEY';
  return [
    `CREATE TABLE IF NOT EXISTS ${table} (${[key, ...columnsLeftBy(step).map(definition)].join(', ')})`,
  ];
}

function columnStatements(step: ColumnStep, aside: string): string[] {
  const { to } = step;
  const from = sourceOf(step);
  const table = quoted(step.table);
  const alter = (change: string): string => `ALTER TABLE ${table} ${change}`;
  const add = (column: Column): string => alter(`ADD COLUMN IF NOT EXISTS ${definition(column)}`);
  if (to && !step.from && isHarmless(step)) return [add(step.legacy ? { ...to, required: false } : to)];

  // The database may not have followed the last change yet.
  const start = [add({ ...from, required: false })];
  const copy = asideOf(aside, step, from);
  const setAside = `CREATE TABLE ${copy} AS SELECT id, old, new, lost FROM (${conversion(step)}) converted`;
  const drop = alter(`DROP COLUMN ${quoted(from.name)}`);
  if (!to) return [...start, setAside, drop];

  const column = quoted(to.name);
  const loosen = [
    ...[from.unique, from.indexed && [from.name]].flatMap((columns) =>
      columns ? `DROP INDEX IF EXISTS ${constraintName('IDX', step.table, columns)}` : [],
    ),
    ...(from.target
      ? [alter(`DROP CONSTRAINT IF EXISTS ${constraintName('FK', step.table, [from.name])}`)]
      : []),
  ];
  const tighten = alter(
    `ALTER ${column} ${to.default === undefined ? 'DROP DEFAULT' : `SET DEFAULT ${literal(to.default)}`}, ALTER ${column} ${to.required ? 'SET' : 'DROP'} NOT NULL`,
  );
  if (isHarmless(step)) return [...start, ...loosen, tighten];

  const differs = `t.${column}::text IS DISTINCT FROM copy.new::text`;
  const update = `UPDATE ${table} t SET ${column} = copy.new FROM ${copy} copy WHERE copy.id = t.id AND ${differs}`;
  // An UPDATE after the rewrite would write each row and its index entries again, and recheck each foreign key.
  // USING takes no subquery, so a function reads the copy.
  const retype = [
    `CREATE UNIQUE INDEX ON ${copy} (id)`,
    `CREATE FUNCTION pg_temp.new_value(bigint) RETURNS ${to.type} LANGUAGE sql STABLE AS ${literal(`SELECT new FROM ${copy} WHERE id = $1`)}`,
    alter(
      `ALTER ${column} DROP DEFAULT, ALTER ${column} DROP NOT NULL, ALTER ${column} TYPE ${to.type} USING pg_temp.new_value(id)`,
    ),
    'DROP FUNCTION pg_temp.new_value(bigint)',
  ];
  const inPlace = from.type === to.type ? [alter(`ALTER ${column} DROP NOT NULL`), update] : retype;
  const fill = from.name === to.name ? inPlace : [drop, add({ name: to.name, type: to.type }), update];
  return [
    ...start,
    ...newRows(step, from),
    setAside,
    ...loosen,
    ...fill,
    tighten,
    `DO $$ BEGIN IF EXISTS (SELECT FROM ${table} t FULL JOIN ${copy} copy ON copy.id = t.id WHERE t.id IS NULL OR copy.id IS NULL OR ${differs}) THEN RAISE 'The values of % did not all arrive.', ${literal(step.place)}; END IF; END $$`,
  ];
}

/** The names of the rows that a step makes, in order: its choices, then every other value in use. */
export function newRowNames(step: ColumnStep, from: Column, rows = quoted(step.table)): string {
  const listed = `SELECT * FROM unnest(ARRAY[${(step.newRows ?? []).map(literal).join(', ')}]::text[]) WITH ORDINALITY AS listed (name, at)`;
  const inUse = from.json
    ? ''
    : ` UNION ALL SELECT ${renamedText(step, `${quoted(from.name)}::text`)}, NULL FROM ${rows} t`;
  return `SELECT name, row_number() OVER (ORDER BY min(at), name)::int AS at FROM (${listed}${inUse}) names WHERE btrim(name) <> '' GROUP BY name`;
}

function newRows(step: ColumnStep, from: Column): string[] {
  const target = step.newRows && step.to?.target;
  if (!target?.key) return [];
  const [table, key] = [quoted(target.table), quoted(target.key)];
  return [
    `INSERT INTO ${table} (${key}) SELECT name FROM (${newRowNames(step, from)}) wanted WHERE NOT EXISTS (SELECT FROM ${table} r WHERE r.${key} = wanted.name) ORDER BY at`,
  ];
}
