import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { statementsFor } from '../../../src/solidx/migrate/statements.js';
import { readEnv, updateEnv } from '../../../src/solidx/platform/env.js';
import { freePort } from '../../../src/solidx/platform/ports.js';
import { GENERATIONS, leadWith, mcpOn, post, TOKEN, WAYS, waitingId } from '../../support/mcp-server.js';
import { corePostgres } from '../../support/postgres.js';
import { isRunning } from '../../support/processes.js';
import { apply, fixtureProject, writeFiles } from '../../support/project.js';
import { sql } from '../../support/rows.js';

const DROP_FAX = leadWith({ name: 'fax', remove: true });
const YES = { action: 'accept', content: { approve: true } };

let postgres;
let databases = 0;
beforeAll(async () => {
  postgres = await corePostgres();
  await postgres.query("CREATE ROLE app LOGIN CREATEDB PASSWORD 'app'");
});
afterAll(() => postgres.close());

/** A project with a database of its own. */
async function connected(project = fixtureProject()) {
  const name = `app${databases++}`;
  await postgres.query(`CREATE DATABASE ${name} OWNER app`);
  const own = { DEFAULT_DATABASE_NAME: name, DEFAULT_DATABASE_USER: 'app', DEFAULT_DATABASE_PASSWORD: 'app' };
  updateEnv(project, { ...readEnv(postgres.project), ...own, PORT: String(await freePort()) });
  return project;
}

async function withFax(options = {}) {
  const project = await connected();
  const { migration } = await apply(project, leadWith({ name: 'name' }, { name: 'fax' }));
  await sql(
    project,
    [...statementsFor(migration.steps, ''), "INSERT INTO crm_lead (fax) VALUES ('1')"].join(';'),
  );
  const hasFax = async () => 'fax' in (await sql(project, 'SELECT * FROM crm_lead'))[0];
  return { ...mcpOn({ project, ...options }), hasFax };
}

test.each(WAYS)('asks the person before losing data, over %s for a client of %s', async (way, generation) => {
  const { connect, hasFax } = await withFax();
  const answers = [
    { action: 'decline' },
    { action: 'accept', content: { approve: false } },
    { action: 'cancel' },
    YES,
  ];
  const shown = [];
  const { call } = await connect(way, generation, {
    person: ({ message }) => answers[shown.push(message) - 1],
  });
  for (const expected of [/^Rejected/, /^Rejected/, /waits for a person/]) {
    expect(await call('solid_apply', DROP_FAX)).toEqual({
      isError: true,
      text: expect.stringMatching(expected),
    });
    expect(await hasFax()).toBe(true);
  }
  expect(shown[0]).toMatch(/fax.*it can lose data/s);
  expect((await call('solid_apply', DROP_FAX)).text).toMatch(/^Wrote/);
  expect(await hasFax()).toBe(false);
});

test('stores the request for a client with no forms, which no argument can answer', async () => {
  const { connect, run, hasFax } = await withFax({ settings: { agent: { mode: 'yolo' } } });
  const first = await connect('stdio', GENERATIONS[0]);
  const id = waitingId(await first.call('solid_apply', DROP_FAX));
  expect(waitingId(await first.call('solid_apply', DROP_FAX))).toBe(id);
  const claimed = { ...DROP_FAX, approve: true, requestState: id, inputResponses: { approval: YES } };
  expect((await first.call('solid_apply', claimed)).text).toContain('not valid');
  await first.client.close();
  expect(await hasFax()).toBe(true);

  const status = (await connect('stdio', GENERATIONS[1])).call('solid_status', { id });
  expect((await run(['approve', id])).exitCode).toBe(0);
  expect(await status).toEqual({ isError: false, text: expect.stringMatching(/^Wrote/) });
  expect(await hasFax()).toBe(false);
});

test.each(GENERATIONS)(
  "an ordinary user's client of %s cannot approve a loss of data",
  async (generation) => {
    const env = { DATABASE_URL: postgres.url };
    const { connect, listen, run, hasFax } = await withFax({ env, settings: { agent: { mode: 'yolo' } } });
    const { key, username } = await postgres.addKey();
    const first = await listen();
    const { call } = await connect('http', generation, { url: first.url, key, person: () => YES });
    const id = waitingId(await call('solid_apply', DROP_FAX));
    expect(await hasFax()).toBe(true);
    const audited = () =>
      postgres.query(
        "SELECT * FROM ss_mcp_audit_log WHERE method = 'tools/call' AND username = $1 ORDER BY id",
        [username],
      );
    await run(['reject', id]);
    await expect.poll(audited, { timeout: 30_000 }).toMatchObject([{ status: 'denied' }]);

    // An answer that is given while no server runs reaches the audit log through the next one.
    const again = waitingId(await call('solid_apply', DROP_FAX));
    await first.stop();
    await run(['approve', again]);
    expect(await hasFax()).toBe(false);
    expect((await audited())[1]).toMatchObject({
      status: 'waiting',
      error_message: expect.stringContaining(again),
    });
    const second = await listen();
    await post(second.url, { method: 'tools/list' });
    await second.stop();
    const [, row] = await audited();
    expect(row).toMatchObject({ status: 'success', error_message: null });
    expect(JSON.parse(row.response_result)).toEqual({
      answeredBy: expect.any(String),
      text: expect.stringMatching(/^Wrote/),
    });
  },
);

test('is served by serve too, whose inbox answers a call that waits', async () => {
  const { connect, listen, hasFax } = await withFax();
  const { origin } = new URL((await listen([], 'serve')).url);
  const { call } = await connect('http', GENERATIONS[1], { url: `${origin}/mcp/` });
  const id = waitingId(await call('solid_apply', DROP_FAX));
  const headers = { authorization: `Bearer ${TOKEN}` };
  const inbox = await fetch(`${origin}/api/agent/approvals`, { headers });
  expect(await inbox.text()).toContain(id);
  const answer = await post(`${origin}/api/agent/sessions/${id}/approvals/a1`, '{"decision":"allow"}');
  expect(answer.ok).toBe(true);
  expect((await call('solid_status', { id })).text).toMatch(/^Wrote/);
  expect(await hasFax()).toBe(false);
});

test('asks before every change in mode human', async () => {
  const { call } = await mcpOn({ settings: { agent: { mode: 'human' } } }).connect('stdio', GENERATIONS[0]);
  expect((await call('solid_create_module', { module: 'crm' })).text).toContain('mode human');
});

/** A project whose build leaves its pid in a file, and never ends. */
async function slowToBuild() {
  const project = await connected();
  const manifest = { dependencies: { '@solidxai/core': '0.1.10' }, scripts: { build: 'node build.cjs' } };
  writeFiles(project.apiDir, {
    'package.json': JSON.stringify(manifest),
    'node_modules/@solidxai/core/package.json': '{"version":"0.1.10"}',
    'build.cjs': "require('fs').writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000);",
  });
  const file = join(project.apiDir, 'pid');
  return { project, pid: () => (existsSync(file) ? Number(readFileSync(file, 'utf8')) : 0) };
}

test.each(WAYS)('reports progress and stops a cancelled build, over %s for %s', async (way, generation) => {
  const { project, pid } = await slowToBuild();
  const { key, username } = await postgres.addKey();
  const env = { DATABASE_URL: postgres.url, SOLIDX_API_KEY: key };
  const server = mcpOn({ project, env, settings: { server: { roles: [username] } } });
  const { call } = await server.connect(way, generation, { key });
  const controller = new AbortController();
  const steps = [];
  const up = call(
    'solid_up',
    {},
    { signal: controller.signal, onprogress: ({ message }) => steps.push(message) },
  );
  await expect.poll(pid, { timeout: 60_000 }).not.toBe(0);
  expect(steps).toContain('Building');
  controller.abort();
  await expect(up).rejects.toThrow();
  await expect.poll(() => isRunning(pid()), { timeout: 30_000 }).toBe(false);
  const audited = "SELECT status FROM ss_mcp_audit_log WHERE tool_name = 'solid_up' AND username = $1";
  await expect
    .poll(() => postgres.query(audited, [username]), { timeout: 30_000 })
    .toEqual([{ status: 'cancelled' }]);
  expect((await call('solid_create_module', { module: 'crm' })).isError).toBe(false);
});

test("a key runs code or changes access only with a role of the server's, and sees only its own calls", async () => {
  const { project, pid } = await slowToBuild();
  const { connect, listen, home, run } = mcpOn({
    project,
    env: { DATABASE_URL: postgres.url },
  });
  writeFiles(home, { '.agents/skills/mine/SKILL.md': '---\nname: mine\ndescription: Private\n---\nHello' });
  const { url } = await listen();
  const as = async (username) =>
    connect('http', GENERATIONS[1], {
      url,
      key: (await postgres.addKey({ username })).key,
      person: () => YES,
    });
  const [clerk, admin] = [await as('clerk'), await as('Admin')];

  const waiting = await clerk.call('run_solidctl', { command: 'rebuild' });
  expect(waiting.text).toContain('waits for a person');
  expect((await clerk.call('solid_apply', { module: 'crm', Start: 'yes' })).text).toContain(
    'waits for a person',
  );
  expect(pid()).toBe(0);
  expect((await clerk.call('solid_apply', { module: 'crm' })).text).toMatch(/^Wrote/);
  const roles = [{ name: 'auditor' }];
  expect((await clerk.call('solid_apply', { module: 'crm', roles })).text).toContain('waits for a person');
  expect((await clerk.call('solid_undo')).text).toContain('waits for a person');
  expect((await admin.call('solid_status', { id: waitingId(waiting) })).text).toContain('No call of yours');
  await run(['reject', waitingId(waiting)]);
  expect((await clerk.call('solid_status', { id: waitingId(waiting) })).text).toMatch(/^Rejected/);
  expect((await clerk.call('get_skill_content', { concern: 'mine' })).isError).toBe(true);
  expect((await admin.call('get_skill_content', { concern: 'mine' })).text).toContain('Hello');

  admin.call('solid_up').catch(() => {});
  await expect.poll(pid, { timeout: 60_000 }).not.toBe(0);
});
