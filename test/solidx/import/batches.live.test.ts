import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { Api } from '../../../src/solidx/import/api.js';
import { previewImport, runImport } from '../../../src/solidx/import/load.js';
import { restClient, signIn } from '../../../src/solidx/platform/rest.js';
import { up } from '../../../src/solidx/platform/up.js';
import { apply } from '../../support/project.js';
import { sql } from '../../support/rows.js';
import { realProject } from '../../support/solidx.js';
import { saved } from './files.js';

const name = { name: 'name', type: 'shortText', required: true };
/** Each of these has code of its own, which stores how many rows came before. */
const COUNTING = ['byService', 'bySubscriber', 'byListener', 'byRepository', 'byController'];
const MODELS = [
  { name: 'maker', fields: [name] },
  {
    name: 'ticket',
    audit: true,
    fields: [
      name,
      { name: 'code', type: 'shortText' },
      { name: 'email', type: 'email' },
      { name: 'stage', values: ['new', 'done'], default: 'new' },
      { name: 'price', type: 'decimal' },
      { name: 'day', type: 'date' },
      { name: 'moment', type: 'datetime' },
      { name: 'maker', to: 'maker' },
      { name: 'owner', to: 'user' },
      { name: 'parent', to: 'ticket' },
      { name: 'helpers', to: 'maker', many: true },
    ],
  },
  { name: 'invoice', audit: true, fields: [name, { name: 'number', sequence: 'INV-001' }] },
  { name: 'byValidator', fields: [name] },
  { name: 'scoped', fields: [name] },
  { name: 'slow', fields: [name] },
  ...COUNTING.map((model) => ({ name: model, fields: [name, { name: 'before', type: 'int' }] })),
];
let project;

function edit(path, pattern, replacement) {
  const file = join(project.apiDir, 'src', path);
  const text = readFileSync(file, 'utf8');
  expect(text).toMatch(pattern);
  writeFileSync(file, text.replace(pattern, replacement));
}

const addMember = (path, code) => edit(`shop/${path}`, /\}\s*$/, `${code}\n}`);

beforeAll(async () => {
  project = await realProject();
  await apply(project, { module: 'shop', models: MODELS });
  // As in a project of solidctl's, whose bulk route knows no DTO.
  edit('main.ts', ', new BulkValidationInterceptor(pipe)', '');
  edit('shop/dtos/create-ticket.dto.ts', 'code: string', '@checks.Matches(/^T/) code: string');
  edit('shop/dtos/create-ticket.dto.ts', /^/, "import * as checks from 'class-validator';\n");
  addMember(
    'services/by-service.service.ts',
    'async create(dto: any, _files: any) { return super.create({ ...dto, before: await this.repo.manager.count(ByService) }); }',
  );
  addMember(
    'repositories/by-repository.repository.ts',
    'async save(row: any): Promise<any> { row.before = await this.manager.count(ByRepository); return super.save(row); }',
  );
  edit(
    'shop/controllers/by-controller.controller.ts',
    'create(createDto,',
    'create({ ...createDto, before: 7 },',
  );
  addMember(
    'services/by-subscriber.service.ts',
    `onModuleInit() {
      const { connection } = this.entityManager;
      (globalThis as any).count = (entity: any, where = {}) => connection.manager.countBy(entity, where);
      connection.subscribers.push({
        listenTo: () => BySubscriber,
        async beforeInsert({ entity, manager }) { entity.before = await manager.count(BySubscriber); },
      });
    }`,
  );
  edit('shop/entities/by-listener.entity.ts', /^/, "import { BeforeInsert } from 'typeorm';\n");
  addMember(
    'entities/by-listener.entity.ts',
    '@BeforeInsert() async count() { this.before = await (globalThis as any).count(ByListener); }',
  );
  edit('shop/dtos/create-by-validator.dto.ts', /^/, "import { ValidateBy } from 'class-validator';\n");
  edit(
    'shop/dtos/create-by-validator.dto.ts',
    'name: string',
    `@ValidateBy({ name: 'isNew', validator: {
      validate: async (name) => (await (globalThis as any).count('ByValidator', { name })) === 0,
      defaultMessage: () => 'name is taken',
    } }) name: string`,
  );
  edit(
    'shop/services/scoped.service.ts',
    '@Injectable()',
    "@Injectable({ scope: require('@nestjs/common').Scope.REQUEST })",
  );
  addMember(
    'services/slow.service.ts',
    `async create(dto: any, _files: any) {
      require('node:fs').writeFileSync('saving', '');
      await new Promise((resolve) => setTimeout(resolve, 3000));
      return super.create(dto);
    }`,
  );
  await up(project, {});
  await sql(project, 'ALTER TABLE shop_ticket ADD CONSTRAINT not_thirteen CHECK (price <> 13)');
  await sql(project, "INSERT INTO shop_maker (name) VALUES ('Acme'), ('Bolt')");
});

afterEach(() => vi.restoreAllMocks());
afterAll(() => project?.cleanup());

async function load(model, lines) {
  const [file, signal] = [saved(lines.join('\n')), new AbortController().signal];
  const { digest } = await previewImport(project, { file, model }, signal);
  const run = { signal, onProgress() {}, folder: project.root };
  return (await runImport(project, { file, model, digest }, run)).text;
}

/** Takes the marks off the requests, as if the API had been started by something else. */
function withPlainApi() {
  const { request } = Api.prototype;
  vi.spyOn(Api.prototype, 'request').mockImplementation(function (method, model, rest, body) {
    return request.call(this, method, model, rest.replace('armatureImport', 'unknown'), body);
  });
}

/** Loads the lines into empty tables, and gives all that was stored but the times, with the routes that were used. */
async function outcomeOf(model, lines) {
  const like = (pattern) =>
    sql(project, `SELECT tablename FROM pg_tables WHERE tablename ~ '${pattern}' ORDER BY 1`);
  const tables = (await like('^shop_(?!maker$)|^ticket_|^ss_chatter_message')).map((row) => row.tablename);
  await sql(project, `TRUNCATE ${tables} RESTART IDENTITY; UPDATE ss_model_sequence SET current_value = 0`);
  rmSync(join(project.root, `.armature/run/imported-${model.toLowerCase()}.v1.tsv`), { force: true });
  const requests = vi.spyOn(Api.prototype, 'request');
  const text = await load(model, lines);
  const routes = new Set(requests.mock.calls.filter(([method]) => method === 'POST').map((call) => call[2]));
  vi.restoreAllMocks();
  const stored = Object.create(null);
  for (const table of tables) {
    const rows = await sql(
      project,
      `SELECT to_jsonb(t) - 'created_at' - 'updated_at' AS row FROM ${table} t ORDER BY t`,
    );
    if (rows.length > 0) stored[table] = rows.map(({ row }) => row);
  }
  return { text, refused: text.match(/^- Row \d+/gm), routes: [...routes], stored };
}

async function compared(model, lines) {
  const batched = await outcomeOf(model, lines);
  withPlainApi();
  const single = await outcomeOf(model, lines);
  expect([batched.routes, single.routes]).toEqual([['/bulk'], ['']]);
  expect(batched.refused).toEqual(single.refused);
  expect(batched.stored).toEqual(single.stored);
  return batched;
}

const numbered = (count) => Array.from({ length: count }, (_, index) => `Row ${index}`);

it('stores the same records, links and history as one request for each row', async () => {
  const rows = numbered(30).map(
    (row, index) =>
      `${row},${index === 9 ? 'X' : 'T'}${index},${index === 20 ? 'a(b' : 'a'}@example.com,${index % 2 ? 'done' : ''},${index}.5,2024-02-13,2024-02-01T10:00:00Z,${['Acme', 'Bolt', ''][index % 3]},sa,${index > 25 ? 'Row 1' : ''},Acme|Bolt`,
  );
  const lines = ['name,code,email,stage,price,day,moment,maker,owner,parent,helpers', ...rows];
  const { text, stored } = await compared('ticket', lines);
  expect(text).toMatch(/Loaded 28 rows.*Row 11: .*code must match.*Row 22: .*email/s);
  expect(stored.shop_ticket[0]).toMatchObject({
    stage: 'new',
    day: '2024-02-13',
    maker_id: 1,
    created_by_id: 1,
  });
  expect(stored.ss_chatter_message).toHaveLength(28);
  expect(Object.keys(stored)).toHaveLength(4);
});

it('finds the row that only the database refuses, and keeps the others in order', async () => {
  const rows = numbered(20).map((row, index) => `${row},T,${index}`);
  const { text, stored } = await outcomeOf('ticket', ['name,code,price', ...rows]);
  expect(text).toMatch(/Loaded 19 rows.*Row 15: .*not_thirteen/s);
  expect(stored.shop_ticket.map((row) => row.name)).toEqual(numbered(20).toSpliced(13, 1));
  expect(stored.ss_chatter_message).toHaveLength(19);
  const [{ transactions }] = await sql(
    project,
    'SELECT count(DISTINCT xmin::text)::int AS transactions FROM shop_ticket',
  );
  expect(transactions).toBeLessThan(8);
});

it('numbers rows in the order of the sheet, also more of them than the pool has connections', async () => {
  const { stored } = await compared('invoice', ['name', ...numbered(30)]);
  expect(stored.shop_invoice.at(-1)).toMatchObject({ name: 'Row 29', number: 'INV-030' });
});

it.each(COUNTING.slice(0, -1))('lets code of its own see the rows before: %s', async (model) => {
  const { stored } = await compared(model, ['name', ...numbered(4)]);
  expect(Object.values(stored)[0].map(({ before }) => before)).toEqual([0, 1, 2, 3]);
});

it('lets a validator of its own see the rows before', async () => {
  const { text } = await compared('byValidator', ['name', 'One', 'Two', 'One']);
  expect(text).toMatch(/Loaded 2 rows.*Row 4: .*name is taken/s);
});

it('sends each row to a controller whose create was edited', async () => {
  const { routes, stored } = await outcomeOf('byController', ['name', ...numbered(3)]);
  expect(routes).toEqual(['']);
  expect(stored.shop_by_controller.map(({ before }) => before)).toEqual([7, 7, 7]);
});

it('sends each row to a service that is made for each request', async () => {
  expect(await outcomeOf('scoped', ['name', ...numbered(3)])).toMatchObject({ routes: [''], refused: null });
});

it('knows rows again by their values, from either listing', async () => {
  const lines = ['name,code,day,moment,maker', 'A,T,2024-02-13,2024-02-01 10:00,Acme', 'B,T,,,'];
  await outcomeOf('ticket', lines);
  rmSync(join(project.root, '.armature/run/imported-ticket.v1.tsv'));
  expect(await load('ticket', lines)).toContain('not sent again: 2 rows');
  withPlainApi();
  expect(await load('ticket', lines)).toContain('not sent again: 2 rows');
});

it('sees the rows of a batch that its importer did not wait for', async () => {
  const killed = new AbortController();
  const body = { armatureImport: { rows: [{ name: 'Late' }], fields: ['id'] } };
  const batch = (await signIn(project, killed.signal)).request('POST', '/slow/bulk', body);
  await vi.waitUntil(() => existsSync(join(project.apiDir, 'saving')), { timeout: 60_000 });
  killed.abort();
  await expect(batch).rejects.toThrow();
  expect(await load('slow', ['name', 'Late'])).toContain('not sent again: 1 row');
});

it("lists only the fields asked for, and leaves to core's listing a read that it cannot make", async () => {
  const admin = await signIn(project);
  const list = async (path) => (await admin.request('GET', path)).data.records;
  expect(await list('/maker?limit=9&armatureImport[fields]=id')).toEqual([{ id: 1 }, { id: 2 }]);
  expect((await list('/ticket?limit=1&armatureImport[fields]=id,maker'))[0].maker).toEqual({ id: 1 });
  expect(await list('/maker?limit=9&armatureImport[fields]=unknown')).toHaveLength(2);
});

it('takes a batch only from an administrator who is signed in', async () => {
  const body = { armatureImport: { rows: [{ name: 'Uninvited' }], fields: ['id'] } };
  expect((await restClient(project, {}).request('POST', '/maker/bulk', body)).status).toBe(401);
  expect((await (await signIn(project)).request('POST', '/maker/bulk', body)).data).toEqual([
    { record: { id: 3 } },
  ]);
});
