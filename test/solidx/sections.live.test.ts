import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectDatabase, ensureDatabase } from '../../src/solidx/platform/database.js';
import { restClient, signIn } from '../../src/solidx/platform/rest.js';
import { up } from '../../src/solidx/platform/up.js';
import { apply, plan } from '../support/project.js';
import { realProject } from '../support/solidx.js';
import { wholeBlueprints } from '../support/whole-blueprints.js';

const works = {
  module: 'works',
  models: {
    worker: { fields: { name: 'shortText', code: { sequence: 'LB-001' } } },
    attendance: { fields: ['name'] },
    salary: { fields: ['name'] },
    hire: { fields: ['name'] },
    hireLine: { fields: { name: 'shortText', hire: { to: 'hire', inverse: 'lines' } } },
    lead: { fields: { name: 'shortText', owner: { to: 'user' } } },
    project: {
      existingTable: 'projects',
      fields: {
        id: { type: 'int', primaryKey: true, column: 'no' },
        title: { max: 5, column: 'proj_title' },
      },
    },
    class: { fields: { name: 'shortText', case: { type: 'one-to-one' } } },
    Cases: { fields: { "Client's name": 'string', kind: { values: ["Doctor's note", '診察'] } } },
    depot: { existingTable: 'depots', fields: { code: { primaryKey: true } } },
  },
  roles: {
    Manager: [
      { model: 'attendance', do: 'read, update' },
      { model: 'salary', do: 'read' },
    ],
    Counter: [
      { model: 'hire', do: 'read, create, update' },
      { model: 'hireLine', do: 'read, create' },
    ],
    Rep: [{ model: 'lead', do: 'read, create' }],
  },
  rules: [{ role: 'Rep', model: 'lead', mine: ['owner', 'createdBy'] }],
};
const samples = ['alpha', 'beta'].flatMap((name, seed) =>
  fc.sample(wholeBlueprints(name, false), { seed, numRuns: 1 }),
);

let project;
let admin;
let db;

async function call(client, method, path, body?) {
  const reply = await client.request(method, path, body);
  expect(reply.message, `${method} ${path}`).toBe('');
  return reply.data;
}
const leadsOf = async (client) => (await call(client, 'GET', '/lead')).records.map(({ name }) => name).sort();

async function userWith(role) {
  const login = { username: role, email: `${role}@example.com`, password: 'A-test-pass-1' };
  await call(admin, 'POST', '/iam/register-private', { ...login, fullName: role, roles: [role] });
  const { accessToken, user } = await call(admin, 'POST', '/iam/authenticate', login);
  return { ...restClient(project, { token: accessToken }), id: user.id };
}

beforeAll(async () => {
  project = await realProject();
  await ensureDatabase(project, {});
  db = await connectDatabase(project);
  await db.query(`CREATE TABLE projects (no serial PRIMARY KEY, proj_title text, budget numeric);
    INSERT INTO projects VALUES (7, 'A long title', 9.5); CREATE TABLE depots (code text PRIMARY KEY); INSERT INTO depots VALUES ('N')`);
  for (const blueprint of [works, ...samples]) await apply(project, blueprint);
  await up(project);
  admin = await signIn(project);
});

afterAll(async () => {
  await db?.end();
  await project?.cleanup();
});

test('a sample of blueprints boots, and still matches after SolidX has written back to the files', async () => {
  for (const blueprint of [works, ...samples]) expect((await plan(project, blueprint)).summary).toEqual([]);
  expect(
    (
      await call(admin, 'POST', '/alpha-item', {
        title: 'One',
        kind: samples[0].lists[0].values[0].split(':')[0],
      })
    ).number,
  ).toBe(samples[0].models[0].fields.number.sequence);
});

test('models named by words of the language are served, and a one-to-one is one', async () => {
  const { id, kind } = await call(admin, 'POST', '/works-case', {
    clientsName: 'Ann',
    kind: "Doctor's note",
  });
  expect(kind).toBe("Doctor's note");
  await call(admin, 'POST', '/works-class', { name: 'A', caseId: id });
  expect((await admin.request('POST', '/works-class', { name: 'B', caseId: id })).ok).toBe(false);
});

test('a manager edits attendance and only reads salaries', async () => {
  const day = await call(admin, 'POST', '/attendance', { name: 'Monday' });
  const pay = await call(admin, 'POST', '/salary', { name: 'May' });
  const manager = await userWith('Manager');
  await call(manager, 'PATCH', `/attendance/${day.id}`, { name: 'Tuesday' });
  expect((await call(manager, 'GET', '/salary')).records).toHaveLength(1);
  expect((await manager.request('PATCH', `/salary/${pay.id}`, { name: 'June' })).status).toBe(403);
});

test('a role cannot edit or delete, through their parent, records that it may only add', async () => {
  const counter = await userWith('Counter');
  const lines = async () => (await call(admin, 'GET', '/hire-line')).records;
  const hire = await call(counter, 'POST', '/hire', { linesCommand: 'create', lines: [{ name: 'Drill' }] });
  const [{ id }] = await lines();
  const through = (linesCommand) => ({ linesCommand, lines: [{ id, name: 'Saw' }] });

  for (const body of ['delete', 'update', 'create'].map(through)) {
    expect((await counter.request('PATCH', `/hire/${hire.id}`, body)).status).toBe(403);
    expect((await counter.request('POST', '/hire/bulk', [body])).status).toBe(403);
  }
  expect(await lines()).toMatchObject([{ name: 'Drill' }]);
  await call(admin, 'PATCH', `/hire/${hire.id}`, through('delete'));
  expect(await lines()).toEqual([]);
});

test('a rep sees own and created leads; a reseed narrows that, revokes a grant, and keeps the counter of workers', async () => {
  const rep = await userWith('Rep');
  const other = await call(admin, 'POST', '/lead', { name: 'other' });
  await call(admin, 'POST', '/lead', { name: 'owned', ownerId: rep.id });
  await call(rep, 'POST', '/lead', { name: 'created' });
  expect(await leadsOf(rep)).toEqual(['created', 'owned']);
  expect((await rep.request('GET', `/lead/${other.id}`)).ok).toBe(false);
  expect((await call(admin, 'POST', '/worker', { name: 'A' })).code).toBe('LB-001');

  await apply(project, {
    module: 'works',
    roles: [{ name: 'Rep', cannot: [{ model: 'lead', do: 'create' }] }],
    rules: [{ role: 'Rep', model: 'lead', mine: ['owner'] }],
  });
  expect((await up(project)).seeded).toContain('works');
  expect(await leadsOf(rep)).toEqual(['owned']);
  expect((await rep.request('POST', '/lead', { name: 'late' })).status).toBe(403);
  expect((await call(admin, 'POST', '/worker', { name: 'B' })).code).toBe('LB-002');
});

test('existing tables get screens, and keep their rows, types and unlisted columns under synchronize', async () => {
  expect(await call(admin, 'GET', '/project/7')).toMatchObject({ id: 7, title: 'A long title' });
  expect((await call(admin, 'GET', '/depot')).records).toMatchObject([{ id: 1, code: 'N' }]);
  expect((await db.query('SELECT no, proj_title, budget FROM projects')).rows).toEqual([
    { no: 7, proj_title: 'A long title', budget: '9.5' },
  ]);
  await expect(
    plan(project, { module: 'works', models: { project: [{ name: 'title', max: 9 }] } }),
  ).rejects.toThrow('never alters');
});
