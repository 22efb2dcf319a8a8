import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { planUndo, recoverChangeset, writeChangeset } from '../../../src/solidx/changeset/index.js';
import { settleTables } from '../../../src/solidx/migrate/after-start.js';
import { constraintsFor, statementsFor } from '../../../src/solidx/migrate/statements.js';
import { ensureDatabase } from '../../../src/solidx/platform/database.js';
import { readEnv, updateEnv } from '../../../src/solidx/platform/env.js';
import { signalOf } from '../../support/processes.js';
import { apply, fixtureProject, plan, readMetadata, snapshot } from '../../support/project.js';
import { column, sql, undo } from '../../support/rows.js';
import { realProject } from '../../support/solidx.js';

let server;
let databases = 0;

beforeAll(async () => {
  server = await realProject();
  await ensureDatabase(server, {});
  await sql(server, "CREATE ROLE tester LOGIN CREATEDB PASSWORD 'tester'");
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => server?.cleanup());

const lead = (...fields) => ({ module: 'crm', models: [{ name: 'lead', fields }] });
const values = (project, name = 'x') => column(project, 'crm_lead', name);

/** A project whose own database has a table of leads, with these values in the field `x`. */
async function withValues(field, given) {
  const project = fixtureProject();
  const own = {
    DEFAULT_DATABASE_NAME: `test${databases++}`,
    DEFAULT_DATABASE_USER: 'tester',
    DEFAULT_DATABASE_PASSWORD: 'tester',
  };
  updateEnv(project, { ...readEnv(server), ...own });
  await ensureDatabase(project, {});
  const { steps = [] } =
    (await apply(project, lead({ name: 'name' }, { name: 'x', ...field }))).migration ?? {};
  const rows = given.map(
    (value) => `INSERT INTO crm_lead (x) VALUES (${value === null ? 'NULL' : `$v$${value}$v$`})`,
  );
  await sql(project, [...statementsFor(steps, ''), ...constraintsFor(steps), ...rows].join(';'));
  return project;
}

const text = { type: 'shortText' };
const choice = { values: ['a', 'b', 'c'] };

it.each([
  [{ type: 'int' }, ['7', null], { type: 'decimal' }, ['7', null], '1 value kept'],
  [
    { type: 'decimal' },
    ['7.0', '7.5', '9999999999'],
    { type: 'int' },
    ['7', null, null],
    '1 value kept; 2 do not convert: "7.5", "9999999999"',
  ],
  [text, ['5', '9007199254740993'], { type: 'bigint' }, ['5', null], '1 does not convert'],
  [{ type: 'bigint' }, ['9007199254740993'], { unique: true }, ['9007199254740993'], '1 value kept'],
  [{ max: 50 }, ['Ada'], { max: 100 }, ['Ada'], '1 value kept'],
  [{ max: 50 }, ['Ada', 'Grace'], { max: 3 }, ['Ada', null], '1 value kept; 1 does not convert: "Grace"'],
  [
    text,
    [' 12 ', 'n/a', '', '1,5'],
    { type: 'int', backfill: '0' },
    ['12', '0', null, '0'],
    '1 value kept; 2 do not convert: "1,5", "n/a"',
  ],
  [
    text,
    ['2024-02-29', '2023-02-29', '01/02/2024', 'now'],
    { type: 'date' },
    ['2024-02-29', null, null, null],
    '3 do not convert',
  ],
  [
    { type: 'datetime' },
    ['2024-01-02 00:00:00', '2024-01-02 09:30:00'],
    { type: 'date' },
    ['2024-01-02', '2024-01-02'],
    '1 does not convert',
  ],
  [text, ['yes', 'F', 'maybe'], { type: 'boolean' }, ['true', 'false', null], '1 does not convert: "maybe"'],
  [{ type: 'boolean' }, ['true', 'false'], { type: 'int' }, ['1', '0'], '2 values kept'],
  [text, ['{"a":1}', 'plain'], { type: 'json' }, ['{"a":1}', '"plain"'], '2 values kept'],
  [text, ['A ', 'b', 'z'], { type: 'enum', ...choice }, ['a', 'b', null], '1 does not convert: "z"'],
  [
    text,
    ['kept', null],
    { required: true, backfill: "it's $$ \\" },
    ['kept', "it's $$ \\"],
    '1 value kept; 1 row given',
  ],
  [choice, ['a', 'b', 'stray'], { renameValues: ['a:z', 'b:c'] }, ['z', 'c', 'stray'], '3 values kept'],
  [
    choice,
    ['a', 'b', null],
    { removeValues: ['a'], backfill: 'c' },
    ['c', 'b', null],
    '1 does not convert: "a"',
  ],
  [choice, ['a', null], { many: true }, ['["a"]', null], '1 value kept'],
  [{ ...choice, many: true }, ['["a"]', '["b","c"]'], { many: false }, ['a', 'b'], '1 does not convert'],
  [
    { ...choice, many: true },
    ['["a","b"]', '["c"]'],
    { renameValues: ['a:z'], removeValues: ['c'] },
    ['["z","b"]', null],
    '1 does not convert',
  ],
])('%j holding %j becomes %j, and comes back by undo', async (from, given, to, expected, effect) => {
  const project = await withValues(from, given);
  const { summary, losesData } = await apply(project, lead({ name: 'x', ...to }));
  expect(summary.find((line) => line.startsWith('Rows of lead.x'))).toContain(effect);
  expect(losesData).toBe(effect.includes('not convert'));
  expect(await values(project)).toEqual(expected);
  expect((await plan(project, lead({ name: 'x', ...to }))).files).toEqual([]);
  expect((await undo(project))?.losesData).toBe(false);
  expect(await values(project)).toEqual(given);
});

it.each([
  [['a', 'a', 'b', 'b'], '4 do not convert: "a", "b"'],
  [['a', 'b', 'c', 'd'], '4 do not convert: "a", "b", "c", …'],
])('the examples of %j trail off only if there are others', async (given, effect) => {
  const { summary } = await plan(await withValues(text, given), lead({ name: 'x', type: 'int' }));
  expect(summary).toContain(`Rows of lead.x: ${effect}`);
});

it.each([
  [{ name: 'x', required: true }, '1 row would have no value. Give a `backfill`'],
  [{ name: 'y', required: true }, '3 rows would have no value'],
  [{ name: 'x', unique: true }, 'rows would share "a"'],
  [{ name: 'y', unique: true, default: 'same' }, 'rows would share "same"'],
  [{ name: 'y', type: 'int', backfill: 'ten' }, 'The backfill "ten" is not a value'],
])('%j is refused for the rows that stand in its way', async (field, cause) => {
  await expect(plan(await withValues(text, ['a', 'a', null]), lead(field))).rejects.toThrow(cause);
});

it('makes a field of an empty table required, and a preview leaves no trace', async () => {
  const project = await withValues(text, []);
  const objects = 'SELECT count(*) FROM pg_class';
  const before = [snapshot(project.root), await sql(project, objects)];
  expect((await plan(project, lead({ name: 'x', required: true, unique: true }))).losesData).toBe(false);
  expect([snapshot(project.root), await sql(project, objects)]).toEqual(before);
});

it('stops if more would be lost than was approved', async () => {
  const project = await withValues(text, ['a']);
  const changeset = await plan(project, lead({ name: 'x', remove: true }));
  const before = snapshot(project.apiDir);
  await sql(project, "INSERT INTO crm_lead (x) VALUES ('b')");
  await expect(writeChangeset(project, changeset)).rejects.toThrow(
    'would now lose 2 values, and 1 were approved',
  );
  expect([await values(project), snapshot(project.apiDir)]).toEqual([['a', 'b'], before]);
});

it('keeps what was written since when it undoes', async () => {
  const project = await withValues(text, ['1', 'two', 'three']);
  await apply(project, lead({ name: 'x', type: 'int' }));
  await sql(project, 'UPDATE crm_lead SET x = 22 WHERE id = 2; INSERT INTO crm_lead (x) VALUES (4)');
  await undo(project);
  expect(await values(project)).toEqual(['1', '22', 'three', '4']);
});

it('takes the undo of an added field that now holds values for a loss, and sets them aside', async () => {
  const project = await withValues(text, ['a', 'b']);
  await apply(project, lead({ name: 'y', default: 'none' }));
  await sql(project, "ALTER TABLE crm_lead ADD y varchar DEFAULT 'none'");
  expect((await planUndo(project))?.losesData).toBe(false);
  await sql(project, "UPDATE crm_lead SET y = 'typed' WHERE id = 1");
  const { losesData, migration } = (await undo(project)) ?? {};
  expect(losesData).toBe(true);
  expect(await column(project, `armature_${migration?.id}.crm_lead__y`, 'old')).toEqual(['typed', 'none']);
});

it('takes the undo of an added model that now has rows for a loss, and sets its table aside', async () => {
  const project = await withValues(text, ['a']);
  const { losesData, migration } = (await undo(project)) ?? {};
  expect(losesData).toBe(true);
  expect(await column(project, `armature_${migration?.id}.crm_lead`, 'x')).toEqual(['a']);
  expect(await sql(project, "SELECT to_regclass('crm_lead') AS found")).toEqual([{ found: null }]);
});

it('with synchronize off, writes a migration that goes both ways and loses nothing unapproved elsewhere', async () => {
  const project = await withValues(text, ['1']);
  updateEnv(project, { DEFAULT_DATABASE_SYNCHRONIZE: 'false' });
  const { files } = await plan(project, lead({ name: 'x', type: 'int' }, { name: 'y', default: '`$ \\' }));
  const { code } = transformSync(files.at(-1)?.after ?? '', { loader: 'ts' });
  const [Migration] = Object.values<new () => object>(
    await import(`data:text/javascript,${encodeURIComponent(code)}`),
  );
  const run = async (way) => {
    const statements: string[] = [];
    await new Migration()[way]({ query: (each) => statements.push(each) });
    await sql(project, statements.join(';'));
  };
  await run('up');
  expect(await sql(project, 'SELECT x, y FROM crm_lead')).toEqual([{ x: 1, y: '`$ \\' }]);
  await run('down');
  await sql(project, "INSERT INTO crm_lead (x) VALUES ('two')");
  await expect(run('up')).rejects.toThrow('no loss was approved');
  expect(await values(project)).toEqual(['1', 'two']);
});

it('turns a selection into a table with a row for each value, also one that was never a choice', async () => {
  const project = await withValues({ values: ['new', 'won:Closed won'] }, ['won', 'stray', null]);
  await apply(project, lead({ name: 'x', to: 'stage' }));
  expect(await column(project, 'crm_stage', 'name')).toEqual(['New', 'Closed won', 'stray']);
  expect(await values(project, 'x_id')).toEqual(['2', '3', null]);
  await sql(project, 'UPDATE crm_lead SET x_id = 1 WHERE id = 3');
  await undo(project);
  expect(await values(project)).toEqual(['won', 'stray', 'new']);
});

it('takes several changes, and their undos, on a table that no start has brought up to date', async () => {
  const project = await withValues(text, ['1', null]);
  await apply(project, lead({ name: 'y', renamedFrom: 'x', type: 'int' }, { name: 'x' }));
  await apply(project, lead({ name: 'z', type: 'shortText', default: '5' }));
  await apply(project, lead({ name: 'z', type: 'int' }, { name: 'y', remove: true }));
  await apply(project, lead({ name: 'y', type: 'int', required: true, backfill: '9' }));
  const rows = () =>
    sql(
      project,
      "SELECT jsonb_strip_nulls(to_jsonb(t)) - '{id,created_at,updated_at,deletedTracker}'::text[] AS row FROM crm_lead t ORDER BY id",
    );
  expect(await rows()).toEqual([{ row: { y: 9, z: 5 } }, { row: { y: 9, z: 5 } }]);
  for (let change = 0; change < 4; change++) expect((await undo(project))?.losesData).toBe(false);
  expect(await rows()).toEqual([{ row: { x: '1' } }, { row: {} }]);
});

it('lets one of two writers migrate, and refuses the other', async () => {
  const project = await withValues(text, ['1']);
  const plans = [];
  for (const type of ['int', 'decimal']) plans.push(await plan(project, lead({ name: 'x', type })));
  const results = await Promise.allSettled(plans.map((each) => writeChangeset(project, each)));
  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  const { type } = readMetadata(project, 'crm').moduleMetadata.models[0].fields[1];
  expect(await sql(project, 'SELECT pg_typeof(x)::text AS type, x::text FROM crm_lead')).toEqual([
    { type: type === 'int' ? 'integer' : 'numeric', x: '1' },
  ]);
});

it('refuses what could erase data while the database cannot be reached, and still adds and renames', async () => {
  const project = await withValues(text, ['a']);
  updateEnv(project, { DEFAULT_DATABASE_PASSWORD: 'wrong' });
  await expect(plan(project, lead({ name: 'x', max: 9 }))).rejects.toThrow('cannot be reached');
  expect((await plan(project, lead({ name: 'y', renamedFrom: 'x' }, { name: 'z' }))).files).toHaveLength(1);
});

it.each([
  ['DEFAULT_DATABASE_ variables', (env) => env],
  [
    'DATABASE_URL',
    (env) => ({
      DATABASE_URL: `postgres://tester:tester@127.0.0.1:${env.DEFAULT_DATABASE_PORT}/${env.DEFAULT_DATABASE_NAME}`,
    }),
  ],
])('finds and migrates a database that only %s in the environment name', async (_, variables) => {
  const project = await withValues(text, ['1', 'x']);
  for (const [key, value] of Object.entries<string>(variables(readEnv(project)))) vi.stubEnv(key, value);
  rmSync(join(project.apiDir, '.env'));
  expect((await apply(project, lead({ name: 'x', type: 'int' }))).losesData).toBe(true);
  expect(await values(project)).toEqual(['1', null]);
});

it('refuses what could erase data in a private database whose settings are gone', async () => {
  const project = fixtureProject();
  await apply(project, lead({ name: 'name' }, { name: 'x' }));
  mkdirSync(join(project.root, '.armature/postgres/data'), { recursive: true });
  await expect(plan(project, lead({ name: 'x', max: 9 }))).rejects.toThrow('Restore them first');
});

it('guards a changed column against an older build until the new one has started', async () => {
  const project = await withValues(text, ['1']);
  await apply(project, lead({ name: 'x', type: 'int' }));
  const drop = () => sql(project, 'ALTER TABLE crm_lead DROP x');
  await expect(drop()).rejects.toThrow('other objects depend on it');
  await settleTables(project, {});
  await drop();
});

it('gives a model that is removed and made again no id that old uploads point at', async () => {
  const project = await withValues(text, ['a', 'b']);
  const removal = { name: 'lead', remove: true };
  const again = lead({ name: 'x' });
  await expect(plan(project, { ...again, models: [removal, ...again.models] })).rejects.toThrow(
    'both removed',
  );
  await apply(project, { ...again, models: [removal] });
  await sql(project, statementsFor((await apply(project, again)).migration?.steps ?? [], '').join(';'));
  for (const x of ['c', 'd']) {
    await settleTables(project, {});
    await sql(project, `INSERT INTO crm_lead (x) VALUES ('${x}')`);
  }
  expect(await values(project, 'id')).toEqual(['3', '4']);
});

it.each([
  ['before', 'shortText', 'character varying'],
  ['after', 'int', 'integer'],
])('a writer killed %s the commit leaves the files and the table in step', async (moment, type, stored) => {
  const project = await withValues(text, ['1']);
  const changeset = await plan(project, lead({ name: 'x', type: 'int' }));
  const contents = `
    const { Client } = require('pg');
    const { query } = Client.prototype;
    Client.prototype.query = async function (...given) {
      if (given[0] !== 'COMMIT') return query.apply(this, given);
      if (${moment === 'after'}) await query.apply(this, given);
      process.kill(process.pid, 'SIGKILL');
    };
    require('./src/solidx/changeset/write.ts').writeChangeset(${JSON.stringify(project)}, ${JSON.stringify(changeset)});`;
  expect(signalOf(contents)).toBe('SIGKILL');
  await recoverChangeset(project);
  expect(readMetadata(project, 'crm').moduleMetadata.models[0].fields[1].type).toBe(type);
  expect(await sql(project, 'SELECT pg_typeof(x)::text AS type, x::text FROM crm_lead')).toEqual([
    { type: stored, x: '1' },
  ]);
});
