import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ServerDatabase } from '../../src/server/database.js';
import { rowOf } from '../../src/server/records/rows.js';
import { AgentTables } from '../../src/server/records/tables.js';
import { Narrator } from '../../src/server/sessions/narrator.js';
import { callOf, planFor } from '../support/cli.js';
import { corePostgres } from '../support/postgres.js';
import { writeFiles } from '../support/project.js';
import { served } from '../support/server.js';
import { tempFolder } from '../support/temp.js';

const PATIENCE = { timeout: 30_000 };
let postgres: Awaited<ReturnType<typeof corePostgres>>;
beforeAll(async () => {
  postgres = await corePostgres();
});
afterAll(() => postgres.close());

const rowsOf = (id) =>
  postgres.query('SELECT * FROM ss_agent_events WHERE session_id = $1 ORDER BY id', [id]);
const numbersOf = async (id) => (await rowsOf(id)).map(({ event_data }) => JSON.parse(event_data).seq);
const upTo = (length) => Array.from({ length }, (_, index) => index + 1);

test("a user's turn fills core's columns, and deleting the session removes its rows", async () => {
  const { key, userId } = await postgres.addKey({ username: 'Admin', permissions: ['agent:invoke'] });
  const headers = { 'solidx-api-key': key };
  const script = [planFor('solidx_agent'), callOf('bash', { command: 'echo hi' }), 'It said \0hi.'];
  const { api, cwd } = await served(script, { env: { DATABASE_URL: postgres.url }, args: ['--yes'] });
  const { session_id } = (await api('POST', '/run', { task: 'Greet' }, headers)).body;
  const { events } = (await api('GET', `/sessions/${session_id}`, undefined, headers)).body;
  await expect.poll(() => numbersOf(session_id), PATIENCE).toEqual(upTo(events.length));

  const rows = await rowsOf(session_id);
  const bash = rows.filter(({ tool_name }) => tool_name === 'bash');
  expect(rows[0]).toMatchObject({ event_type: 'UserMessage', content: 'Greet', turn_number: 1 });
  expect(JSON.parse(bash[0].tool_arguments)).toEqual({ command: 'echo hi' });
  expect([JSON.parse(bash[1].tool_output), bash[1].tool_returncode]).toEqual([
    expect.stringContaining('hi'),
    0,
  ]);
  const total_input_tokens = rows.reduce((sum, row) => sum + row.input_tokens, 0);
  expect(total_input_tokens).toBeGreaterThan(0);
  expect(await postgres.query('SELECT * FROM ss_agent_sessions')).toMatchObject([
    {
      user_id: userId,
      project_root: cwd,
      status: 'completed',
      total_steps: 3,
      summary: 'Greet',
      total_input_tokens,
    },
  ]);

  await api('DELETE', `/sessions/${session_id}`, undefined, headers);
  expect([await rowsOf(session_id), await postgres.query('SELECT FROM ss_agent_sessions')]).toEqual([[], []]);
});

test('an outage stops no run, and its rows arrive once, even through a crash and two new servers', async () => {
  const server = await served(() => 'Fine.', { env: { DATABASE_URL: postgres.url } });
  const { session_id } = (await server.api('POST', '/run', { task: 'One' })).body;
  const turn = async ({ api }) =>
    expect((await api('POST', '/run', { task: 'Next', session_id })).status).toBe(200);
  await expect.poll(() => numbersOf(session_id), PATIENCE).toEqual(upTo(8));

  await postgres.stop();
  await turn(server);
  const client = await server.connect();
  client.send('resume_session', { session_id });
  await client.next('session_started');
  expect((await server.api('DELETE', `/sessions/${session_id}`)).status).toBe(503);
  expect((await server.api('GET', '/sessions')).body).toMatchObject([{ session_id, status: 'active' }]);
  await postgres.start();
  await expect.poll(() => numbersOf(session_id), PATIENCE).toEqual(upTo(16));

  await postgres.stop();
  await turn(server);
  await server.stop('SIGKILL');
  await postgres.start();
  const heirs = await Promise.all([server.start(), server.start()]);
  await turn(heirs[0]);
  await Promise.all(heirs.map(({ stop }) => stop()));
  expect(await numbersOf(session_id)).toEqual(upTo(32));
});

test('the tables are made where core has not made them', async () => {
  await postgres.query('CREATE DATABASE bare');
  const DATABASE_URL = postgres.url.replace(/\w+$/, 'bare');
  const { api, stop } = await served(['Fine.'], { env: { DATABASE_URL } });
  await api('POST', '/run', { task: 'One' });
  expect((await stop()).stderr).toBe('');
  const client = new pg.Client(DATABASE_URL);
  await client.connect();
  expect((await client.query('SELECT FROM ss_agent_events').finally(() => client.end())).rowCount).toBe(8);
});

test('of two writers that read the same position, only one writes', async () => {
  const database = new ServerDatabase('/', { DATABASE_URL: postgres.url });
  onTestFinished(() => database.close());
  const tables = new AgentTables(database);
  const summary = { id: 'raced', folder: '/', title: 'Raced' };
  for (const seq of [1, 2]) {
    const { version, journalSeq } = await tables.position('raced');
    expect(journalSeq).toBe(seq - 1);
    const row = rowOf({ type: 'Warning', seq, data: { timestamp: 1 } }, 1, seq);
    const writes = [1, 2, 3].map(() => tables.append(version, summary, new Narrator('raced'), [row]));
    expect((await Promise.all(writes)).filter(Boolean)).toHaveLength(1);
  }
  expect(await numbersOf('raced')).toEqual([1, 2]);
});

test("DATABASE_URL in the folder's .env counts once it is trusted, and until then only servers say so", async () => {
  const { key } = await postgres.addKey({ username: 'Dotenv', permissions: ['agent:invoke', 'mcp:invoke'] });
  const headers = { 'solidx-api-key': key };
  const cwd = tempFolder();
  writeFiles(cwd, { '.env': `DATABASE_URL=${postgres.url}\n` });
  const ignored = /Ignored until you trust \S+\.env: DATABASE_URL.*"armature trust"/;
  const env = { ARMATURE_SERVER__ROLES: '[Dotenv]' };
  const { api, stop, start, run } = await served(() => 'Fine.', { cwd, env });
  expect((await api('GET', '/sessions', undefined, headers)).status).toBe(401);
  expect((await stop()).stderr).toMatch(ignored);
  expect((await run(['mcp'], { input: '' })).stderr).toMatch(ignored);
  expect((await run(['sessions'])).stderr).not.toContain('Ignored');
  expect((await run(['trust'])).stdout).toContain('DATABASE_URL=postgres');

  await run(['trust', 'grant']);
  expect((await run(['mcp'], { input: '' })).stderr).toMatch(/^(?!.*Ignored).*Set SOLIDX_API_KEY/s);
  const trusting = await start();
  const { session_id } = (await trusting.api('POST', '/run', { task: 'Greet' }, headers)).body;
  await expect.poll(() => numbersOf(session_id), PATIENCE).toContain(1);
}, 90_000);
