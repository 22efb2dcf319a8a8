import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { updateEnv } from '../../../src/solidx/platform/env.js';
import { GENERATIONS, mcpOn, post, WAYS } from '../../support/mcp-server.js';
import { corePostgres } from '../../support/postgres.js';

const LIST = { method: 'tools/list' };
const PATIENCE = { timeout: 30_000 };

let postgres;
beforeAll(async () => {
  postgres = await corePostgres();
});
beforeEach(() => postgres.query('TRUNCATE ss_mcp_audit_log'));
afterAll(() => postgres.close());

const withKey = (key, settings = {}) =>
  mcpOn({ env: { DATABASE_URL: postgres.url, SOLIDX_API_KEY: key }, settings });
const rows = (where = 'true') => postgres.query(`SELECT * FROM ss_mcp_audit_log WHERE ${where} ORDER BY id`);
const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', id: 1, ...message })}\n`;

describe('stdio', () => {
  test('answers what came before its input closed, with nothing else on stdout', async () => {
    const build = { id: 2, method: 'tools/call', params: { name: 'get_metadata' } };
    const input = `${line(LIST)}not json\n${line(build)}`;
    const { exitCode, stdout } = await mcpOn().run(['mcp', '--no-file-logs', '-l', 'DEBUG'], { input });
    expect(exitCode).toBe(0);
    expect(stdout.split('\n').map((each) => JSON.parse(each).id)).toContain(1);
  });

  test('says that it has no audit log, in the log file too unless that is turned off', async () => {
    for (const flags of [[], ['--file-logs'], ['--no-file-logs']]) {
      const { run, home } = mcpOn();
      const { stderr } = await run(['mcp', ...flags], { input: line(LIST) });
      expect(stderr).toContain('no database for ss_mcp_audit_log');
      expect(existsSync(join(home, 'logs'))).toBe(flags[0] !== '--no-file-logs');
    }
  });

  test('does not start without a good key', async () => {
    const { key } = await postgres.addKey({ permissions: [] });
    for (const [given, cause] of [
      ['', /No API key was given. Set SOLIDX_API_KEY/],
      ['sldx_0', /not known/],
      [key, /permission mcp:invoke/],
    ]) {
      expect(await withKey(given).run(['mcp'], { input: line(LIST) })).toMatchObject({
        exitCode: 2,
        stdout: '',
        stderr: expect.stringMatching(cause),
      });
    }
    expect((await rows("method = 'auth.denied'")).map((row) => row.error_code)).toEqual([401, 401, 403]);
  });

  test('exits when its key is revoked', async () => {
    const { key, revoke } = await postgres.addKey();
    const server = withKey(key, { mcp: { remote: { stdio_revalidate_seconds: 0.1 } } }).run(['mcp']);
    await expect.poll(() => rows("method = 'auth.revalidate'"), PATIENCE).not.toEqual([]);
    await revoke();
    expect(await server).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('revoked') });
    expect((await rows()).at(-1)).toMatchObject({ method: 'auth.denied', status: 'denied' });
  });
});

describe('HTTP', () => {
  test("takes solidctl's flags, and curl's request with or without the final slash", async () => {
    const { key, username } = await postgres.addKey();
    const flags = ['--host', '127.0.0.1', '--log-level', 'INFO', '--mount-path', '/tools/mcp/'];
    const { listen, project } = withKey('');
    const { url, stop } = await listen(flags);
    expect(url).toMatch(/\/tools\/mcp$/);
    expect(await (await fetch(new URL('/health', url))).json()).toEqual({
      status: 'ok',
      project_fingerprint: createHash('sha256').update(project.root).digest('hex').slice(0, 16),
    });
    for (const address of [url, `${url}/`]) {
      const response = await post(address, LIST, { 'solidx-api-key': key });
      expect((await response.json()).result.tools[0].name).toBe('solid_apply');
    }
    const other = await postgres.addKey({ permissions: [] });
    const statusWith = async (headers, message = LIST) => (await post(url, message, headers)).status;
    for (const [headers, status, error] of [
      [{}, 401, 'missing_api_key'],
      [{ 'solidx-api-key': 'sldx_0' }, 401, 'invalid_api_key'],
      [{ 'solidx-api-key': other.key }, 403, 'permission_denied'],
    ]) {
      const response = await post(url, LIST, headers);
      expect([response.status, (await response.json()).error]).toEqual([status, error]);
    }
    expect(await statusWith({ 'solidx-api-key': key, origin: 'https://elsewhere.example' })).toBe(403);
    expect(await statusWith({ 'solidx-api-key': key }, '{not json')).toBe(400);
    expect((await stop()).exitCode).toBe(0);
    expect((await rows()).map((row) => [row.method, row.username, row.error_code, row.client_addr])).toEqual([
      ['tools/list', username, null, '127.0.0.1'],
      ['tools/list', username, null, '127.0.0.1'],
      ['auth.denied', null, 401, '127.0.0.1'],
      ['auth.denied', null, 401, '127.0.0.1'],
      ['auth.denied', other.username, 403, '127.0.0.1'],
    ]);
  });

  test("needs the server's token where there are no keys, and makes one up for loopback only", async () => {
    const { listen, run } = mcpOn({ env: { ARMATURE_TOKEN: '' } });
    const { url, stop } = await listen();
    expect(url).toContain('//127.0.0.1:');
    expect((await post(url, LIST, { 'solidx-api-key': 'sldx_0' })).status).toBe(401);
    expect((await stop()).stdout).toMatch(/Bearer [\w-]{32}/);
    expect((await run(['mcp-remote', '--host', '0.0.0.0', '--port', '0'])).exitCode).toBe(2);
  });

  test("keeps one user's session from another", async () => {
    const [one, two] = [await postgres.addKey(), await postgres.addKey()];
    const { connect, listen } = withKey('');
    const { url } = await listen();
    const { client } = await connect('http', GENERATIONS[0], { url, key: one.key });
    const as = ({ key }) =>
      post(url, LIST, { 'solidx-api-key': key, 'mcp-session-id': client.transport.sessionId });
    expect([(await as(one)).status, (await as(two)).status]).toEqual([200, 404]);
  });
});

describe('the audit log', () => {
  test.each(WAYS)(
    'has every request over %s from a client of %s, without secrets',
    async (way, generation) => {
      const { key, username, userId, keyId } = await postgres.addKey();
      const { connect, project } = withKey(key);
      updateEnv(project, { IAM_JWT_SECRET: 'quoted"secret-4711' });
      const { client, call } = await connect(way, generation, { key });
      await client.listTools();
      await call('get_metadata');
      await call('solid_apply', { description: `${key} quoted"secret-4711 \0`, password: 'hunter2' });
      await expect.poll(() => rows("method = 'tools/call'"), PATIENCE).toHaveLength(2);

      const all = await rows();
      const hello = generation === GENERATIONS[0] ? 'initialize' : 'server/discover';
      expect(all.map(({ method }) => method)).toEqual(expect.arrayContaining([hello, 'tools/list']));
      const transport = way === 'stdio' ? 'stdio' : 'mcp-remote';
      for (const row of all)
        expect(row).toMatchObject({ username, user_id: userId, api_key_id: keyId, transport });
      expect(all.slice(-2)).toMatchObject([
        {
          tool_name: 'get_metadata',
          status: 'success',
          response_result: expect.stringContaining('no modules'),
          duration_ms: expect.any(Number),
        },
        { tool_name: 'solid_apply', status: 'error', error_message: expect.stringContaining('not valid') },
      ]);
      expect(JSON.stringify(all)).not.toMatch(/sldx_|secret-4711|hunter2/);
    },
  );

  test('is made where SolidX has not made it', async () => {
    await postgres.query('DROP TABLE ss_mcp_audit_log');
    await withKey((await postgres.addKey()).key).run(['mcp'], { input: line(LIST) });
    expect((await rows()).map(({ method }) => method)).toEqual(['auth.startup', 'tools/list']);
  });

  test('cuts payloads, leaves out answers, or stays empty, as its settings say', async () => {
    const message = { method: 'tools/call', params: { name: 'x'.repeat(300) } };
    for (const audit of [{ enabled: false }, { max_payload_chars: 20, log_response_results: false }]) {
      const { url, stop } = await withKey('', { mcp: { audit } }).listen();
      await post(url, LIST);
      await post(url, message);
      await stop();
    }
    expect(await rows()).toMatchObject([
      { method: 'tools/list', response_result: null },
      { request_params: '{"name":"xxxxxxxxxx…', error_code: -32602 },
    ]);
  });
});

test('a database that is down lets no one in, and gets its audit rows when it is back', async () => {
  const { key } = await postgres.addKey();
  const { listen, run } = withKey(key);
  const { url } = await listen();
  await postgres.stop();
  try {
    expect((await post(url, LIST, { 'solidx-api-key': key })).status).toBe(503);
    expect((await post(url, LIST)).status).toBe(503);
    expect(await run(['mcp'], { input: line(LIST) })).toMatchObject({ exitCode: 1, stdout: '' });
  } finally {
    await postgres.start();
  }
  expect((await post(url, LIST, { 'solidx-api-key': key })).status).toBe(200);
  await expect
    .poll(rows, PATIENCE)
    .toMatchObject([{ error_code: 503 }, { error_code: 503 }, { method: 'tools/list' }]);
});
