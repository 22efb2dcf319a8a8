// Times `armature import` against SolidX's own routes and a bare INSERT, and then migrations of the rows that it loaded.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { chunk } from 'lodash-es';
import { COMPANIES, leads, leadsCsv } from './support/leads.js';
import { withRunningCrm } from './support/running-crm.js';
import { row, seconds } from './support/solidx.js';
import { root } from './support/sources.js';

const SIZES = [10_000, 100_000];
const REQUESTS_AT_ONCE = 6;
const SAMPLE = { single: 300, bulk: 1200 };

export function run() {
  return withRunningCrm(async (armature, project) => {
    const sql = (text) => armature.sql(project, text);
    await sql(
      `INSERT INTO crm_company (name) SELECT 'Company ' || n FROM generate_series(1, ${COMPANIES}) n`,
    );
    const peers = await peersOf(await armature.signIn(project));
    const rows = [];
    for (const size of SIZES) rows.push(...(await imports(project, sql, size, peers)));
    return [...rows, ...(await migrations(armature, project, sql))];
  });
}

/** Seconds for each row, on a sample. */
async function peersOf(admin) {
  const post = async (path, bodies) => {
    const queue = bodies.values();
    const work = async () => {
      for (const body of queue) assert.equal((await admin.request('POST', path, body)).message, '');
    };
    await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work));
  };
  await post('/lead', leads(50, 'Warm-up'));
  return {
    single: (await seconds(() => post('/lead', leads(SAMPLE.single, 'Single')))) / SAMPLE.single,
    bulk: (await seconds(() => post('/lead/bulk', chunk(leads(SAMPLE.bulk, 'Bulk'), 100)))) / SAMPLE.bulk,
  };
}

async function imports(project, sql, size, { single, bulk }) {
  await sql('TRUNCATE crm_lead');
  const file = join(project.root, 'leads.csv');
  writeFileSync(file, leadsCsv(size, 'Lead'));
  const command = [join(root, 'dist/cli.js'), 'import', file, '--model', 'lead', '--yes'];
  const load = () => execa(process.execPath, command, { cwd: project.root, stdin: 'ignore' });
  const first = await seconds(load);
  const again = await seconds(load);
  const [stored] = await sql('SELECT count(*)::int AS rows, count(company_id)::int AS linked FROM crm_lead');
  assert.deepEqual(stored, { rows: size, linked: size });

  await sql(
    'CREATE TABLE bare (LIKE crm_lead INCLUDING ALL, FOREIGN KEY (company_id) REFERENCES crm_company)',
  );
  const floor = await seconds(() => sql('INSERT INTO bare SELECT * FROM crm_lead'));
  await sql('DROP TABLE bare');
  const name = `Import ${size.toLocaleString('en-US')} rows`;
  return [
    row(`${name}; SolidX's route for one row, scaled from a sample`, first, single * size, 10),
    row(`${name}; its bulk route, scaled from a sample`, first, bulk * size, 4),
    row(`${name}; a bare INSERT`, first, floor),
    row(`${name} again, skipping all; the first time`, again, first, 2),
  ];
}

async function migrations(armature, project, sql) {
  const change = (model, field) =>
    seconds(async () => {
      const blueprint = { module: 'crm', models: [{ name: model, fields: [field] }] };
      await armature.writeChangeset(project, await armature.planChange(project, blueprint));
    });
  const phonesAre = async (type) => {
    const found = await sql(
      'SELECT pg_typeof(phone)::text AS type, count(phone)::int FROM crm_lead GROUP BY 1',
    );
    assert.deepEqual(found, [{ type, count: SIZES.at(-1) }]);
  };
  // Loads the generator. Stopping the API is no work on rows either.
  await change('company', { name: 'size', type: 'int' });
  await armature.stopApi(project);

  const renameEmpty = await change('contact', { name: 'mail', renamedFrom: 'email' });
  const rename = await change('lead', { name: 'mail', renamedFrom: 'email' });
  await sql('CREATE TABLE bare (LIKE crm_lead INCLUDING ALL); INSERT INTO bare SELECT * FROM crm_lead');
  const floor = await seconds(() => sql('ALTER TABLE bare ALTER phone TYPE integer USING phone::integer'));
  const retype = await change('lead', { name: 'phone', type: 'int' });
  await phonesAre('integer');
  const undo = await seconds(() => armature.undo(project));
  await phonesAre('character varying');
  // A conversion makes six passes where ALTER makes one: two surveys, the copy, its index, the rewrite and the check.
  return [
    row('Rename a field of 100,000 rows; of none', rename, renameEmpty, 0.5),
    row('Change its type, with the preview and the copy; a bare ALTER', retype, floor, 0.1),
    row('Undo that; a bare ALTER', undo, floor, 0.1),
  ];
}
