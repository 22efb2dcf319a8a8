import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { callOf, planFor } from '../support/cli.js';
import { corePostgres } from '../support/postgres.js';
import { bearer, connectTo, served } from '../support/server.js';

let postgres: Awaited<ReturnType<typeof corePostgres>>;
const users = {};
const keyOf = (name) => ({ 'solidx-api-key': users[name].key });

beforeAll(async () => {
  postgres = await corePostgres();
  for (const username of ['ann', 'bob', 'clerk']) {
    users[username] = await postgres.addKey({ username, permissions: ['agent:invoke'] });
  }
  users.guest = await postgres.addKey({ username: 'guest' });
});
afterAll(() => postgres.close());

/** Each of these users has a role of their own name. */
const serve = (script, env = {}) =>
  served(script, {
    env: { DATABASE_URL: postgres.url, ARMATURE_SERVER__ROLES: '[ann, bob, guest]', ...env },
  });

test('a key needs both the permission and a named role', async () => {
  const { api } = await serve([]);
  const statusOf = async (headers) => (await api('GET', '/sessions', undefined, headers)).status;
  expect(await Promise.all(['ann', 'clerk', 'guest'].map(keyOf).map(statusOf))).toEqual([200, 403, 403]);
  expect(await statusOf(bearer('sldx_unknown'))).toBe(401);
});

test("users reach only their own sessions, and an answer carries its giver's name", async () => {
  const script = [planFor('solidx_agent'), callOf('bash', { command: 'touch made' }), 'Made it.'];
  const { api, connect } = await serve(script);
  const { session_id } = (await api('POST', '/run', { task: 'Make it' }, keyOf('ann'))).body;
  const path = `/sessions/${session_id}`;
  for (const [method, address, body] of [
    ['GET', path],
    ['GET', `${path}/messages`],
    ['DELETE', path],
    ['POST', `${path}/approvals/a1`, { decision: 'allow' }],
    ['POST', `${path}/cancel`],
    ['POST', '/run', { task: 'Hi', session_id }],
  ]) {
    expect((await api(method, address, body, keyOf('bob'))).status, address).toBe(404);
  }
  for (const list of ['/sessions', '/sessions/history', '/approvals']) {
    expect((await api('GET', list, undefined, keyOf('bob'))).body).toEqual([]);
  }

  const ann = await connect({ headers: keyOf('ann') });
  ann.send('resume_session', { session_id });
  await ann.next('turn_paused');
  const bob = await connect({ headers: keyOf('bob') });
  for (const action of ['message', 'answer', 'cancel', 'end_session', 'resume_session']) {
    bob.send(action, { session_id, content: 'Hi', approval_id: 'a1', decision: 'allow', after_seq: 1 });
    expect((await bob.next('error')).data.status).toBe(404);
  }
  ann.send('answer', { session_id, approval_id: 'a1', decision: 'allow' });
  expect((await ann.next('ApprovalAnswered')).data.by).toBe('ann');
  await ann.next('turn_complete');
  expect(bob.numbered()).toEqual([]);
});

test("at the limit, one user's open session does not make room for another's", async () => {
  const { connect } = await serve([], { ARMATURE_SERVER__MAX_SESSIONS: '1' });
  await (await connect({ headers: keyOf('ann') })).begin();
  const bob = await connect({ headers: keyOf('bob') });
  bob.send('start_session');
  expect((await bob.next('error')).data.status).toBe(429);
});

test("SolidX's chat page logs in with its user's access token, in each action", async () => {
  const holders = {
    'Bearer a.b.ann': users.ann,
    'Bearer a.b.bob': users.bob,
    'Bearer a.b.clerk': users.clerk,
  };
  const solidx = createServer(({ url, headers }, response) => {
    const id = url === '/api/iam/me' && holders[headers.authorization]?.userId;
    response.writeHead(id ? 200 : 401).end(JSON.stringify({ data: { user: { id } } }));
  });
  await once(solidx.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void solidx.close());
  const BASE_URL = `http://127.0.0.1:${solidx.address().port}`;
  const origin = 'http://localhost:3001';
  const { url, api } = await serve(['Hello.'], {
    BASE_URL,
    ARMATURE_SERVER__ALLOWED_ORIGINS: `["${origin}"]`,
  });
  expect(await (await fetch(`${url}/get-auth-api-base`, { headers: { origin } })).text()).toBe(BASE_URL);

  const page = await connectTo(url, { protocols: [], origin });
  const session_id = await page.begin('Hi', { accessToken: 'a.b.ann', user_id: users.ann.userId });
  await page.next('turn_complete');
  expect((await api('GET', '/sessions/history', undefined, bearer('a.b.ann'))).body).toMatchObject([
    { session_id },
  ]);

  const strangers = await Promise.all([1, 2, 3, 4].map(() => connectTo(url, { protocols: [], origin })));
  const attempts = [undefined, 'a.b.nobody', 'a.b.clerk'].map((token, index) => [strangers[index], token]);
  for (const [client, accessToken] of [...attempts, [page, 'a.b.bob']]) {
    client.send('start_session', { accessToken, user_id: users.ann.userId });
    expect((await client.next('error')).data.error).toMatch(/^Unauthorized/);
    expect(await client.closed).toBe(1008);
  }
  strangers[3].socket.send('x'.repeat(1024 * 1024));
  expect(await strangers[3].closed).toBe(1006);
});
