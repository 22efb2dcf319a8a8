import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { packagePath } from '../../../src/config/paths.js';
import { readBlueprint } from '../../../src/solidx/blueprint/file.js';
import { previewImport, runImport } from '../../../src/solidx/import/load.js';
import { signIn } from '../../../src/solidx/platform/rest.js';
import { statePath } from '../../../src/solidx/platform/state.js';
import { up } from '../../../src/solidx/platform/up.js';
import { armatureIn, callOf, planFor } from '../../support/cli.js';
import { apply } from '../../support/project.js';
import { realProject } from '../../support/solidx.js';
import { saved } from './files.js';

const PLAIN_TYPES = {
  count: 'int',
  serial: 'bigint',
  price: 'decimal',
  ok: 'boolean',
  day: 'date',
  moment: 'datetime',
  clock: 'time',
  extra: 'json',
};
let project;
let admin;

beforeAll(async () => {
  project = await realProject();
  const crm = await readBlueprint(packagePath('examples/crm.yaml'));
  const fields = [
    { name: 'code', type: 'shortText', required: true, unique: true },
    ...Object.entries(PLAIN_TYPES).map(([name, type]) => ({ name, type })),
    { name: 'tags', values: ['red', 'green'], many: true },
    { name: 'parent', to: 'sample' },
    { name: 'makers', to: 'company', many: true },
  ];
  await apply(project, { ...crm, models: [...crm.models, { name: 'sample', fields }] });
  await up(project, {});
  admin = await signIn(project);
});

afterAll(() => project?.cleanup());

const list = async (path) => (await admin.request('GET', path)).data;
const forgetLedger = (model) => rmSync(statePath(project, `imported-${model}.v1.tsv`));

async function load(model, file, { signal = new AbortController().signal, onProgress = (_) => {} } = {}) {
  const { digest } = await previewImport(project, { file, model }, signal);
  return (await runImport(project, { file, model, digest }, { signal, onProgress, folder: project.root }))
    .text;
}

it('loads a spreadsheet of leads on request, says which rows failed, and takes them once mended', async () => {
  copyFileSync(packagePath('examples/leads.csv'), join(project.root, 'leads.csv'));
  const { run, runJson } = await armatureIn(project.root, [
    planFor('solidx_agent'),
    callOf('solid_sheet', { file: '../leads.csv', into: 'lead' }),
    callOf('solid_sheet', { file: 'leads.csv', into: 'lead' }),
    { text: 'Rows 7 and 9 failed.' },
  ]);
  const { events } = await runJson([
    'Load this spreadsheet of leads and tell me which rows failed.',
    '--yes',
  ]);
  const results = JSON.stringify(events.filter(({ type }) => type === 'tool_finished'));
  expect(results).toContain('outside the project');
  expect(results).toMatch(/Loaded 10 rows.*Row 7: Email.*not an email address.*Row 9: Name is empty/);
  const { records } = await list('/lead?limit=50&sort=id:asc');
  expect(records).toHaveLength(10);
  expect(records[0]).toMatchObject({ phone: '+44 20 7946 0101', stage: 'new', value: '12500', hot: true });

  await admin.request('PATCH', `/lead/${records[0].id}`, { stage: 'won' });
  const again = await run(['import', 'leads.csv', '--model', 'lead', '--yes']);
  expect(again).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('not sent again: 10 rows') });

  const refused = join(project.root, 'leads.refused.csv');
  writeFileSync(
    refused,
    readFileSync(refused, 'utf8').replaceAll(' at ', '@').replace(',,sales', ',Bridge,sales'),
  );
  expect((await run(['import', refused, '--model', 'lead'])).exitCode).toBe(3);
  expect((await run(['import', refused, '--model', 'lead', '--yes'])).exitCode).toBe(0);
  expect((await list('/lead')).meta.totalRecords).toBe(12);
});

it('stores every type as it was meant, and knows the rows again by their values alone', async () => {
  await load('company', saved('name\nAcme\nBolt'));
  const file = saved(
    [
      'code;count;serial;price;ok;day;moment;clock;extra;tags;parent;makers',
      'b;1.200.000;900719925474;1.234,50 €;ja;13.02.2024;2024-02-01T10:00:00Z;2:30 pm;{"a":1};Red, green;a;acme, Bolt',
      'a;;;;;01.02.2024;13.02.2024 09:30;;;;;',
      'c;;;;;;;;;;nobody;',
      'a;;;;;;;;;;;',
      'd;;;;;;;08:00;;;b;Bolt',
      'e;;;;;;;09:00;;;b;',
    ].join('\n'),
  );
  expect(await load('sample', file)).toMatch(
    /Loaded 4 rows.*Row 4: parent: "nobody".*Row 5: code: "a" must be unique/s,
  );
  const { records } = await list('/sample?populate=parent&populate=makers&sort=code:asc');
  expect(records[1]).toMatchObject({
    count: 1_200_000,
    serial: 900719925474,
    price: '1234.5',
    ok: true,
    day: '2024-02-13',
    moment: '2024-02-01T10:00:00.000Z',
    clock: '14:30:00',
    extra: '{"a":1}',
    tags: '["red","green"]',
    parent: { code: 'a', day: '2024-02-01' },
  });
  expect(records[1].makers).toHaveLength(2);
  expect(records[2]).toMatchObject({ clock: '08:00:00', makers: [{ name: 'Bolt' }] });
  forgetLedger('sample');
  expect(await load('sample', file)).toMatch(/Loaded 0 rows.*not sent again: 4 rows/s);
});

it('doubles nothing after an interrupt, keeps equal rows, and finds the row that only the API refuses', async () => {
  const rows = Array.from({ length: 2100 }, (_, index) => `Contact ${index >> 1},a@example.com`);
  const file = saved(['name,email', ...rows, 'Odd,a(b@example.com'].join('\n'));
  const stop = new AbortController();
  const onProgress = (text) => text.startsWith('Loading') && stop.abort();
  await expect(load('contact', file, { signal: stop.signal, onProgress })).rejects.toThrow('aborted');
  expect((await list('/contact')).meta.totalRecords).toBeLessThan(2100);
  forgetLedger('contact');
  expect(await load('contact', file)).toMatch(/Refused: 1 row.\n- Row 2102: SolidX refused it.*email/);
  expect(await load('contact', file)).toContain('not sent again: 2,100 rows');
  expect((await list('/contact')).meta.totalRecords).toBe(2100);
});

it("passes the items of the host app's bulk route through the DTO", async () => {
  const refused = await admin.request('POST', '/sample/bulk', [{ code: 'z', count: 1.5 }]);
  expect(refused.message).toContain('count must be an integer');
});

it('refuses a file that changed after its preview', async () => {
  const run = { signal: new AbortController().signal, onProgress() {}, folder: project.root };
  const request = { file: saved('name\nLate'), model: 'company', digest: 'of other bytes' };
  await expect(runImport(project, request, run)).rejects.toThrow('changed since its preview');
});
