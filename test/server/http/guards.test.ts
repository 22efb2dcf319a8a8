import { Readable } from 'node:stream';
import { request } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serverSchema } from '../../../src/config/sections/server.js';
import { BODY_LIMIT, guardedApp, limitBody } from '../../../src/server/http/app.js';
import { listen } from '../../../src/server/http/listen.js';
import { Login, serverToken } from '../../../src/server/http/login.js';

const LONG_KEY = `sldx_${'0'.repeat(64)}`;
const bearer = (secret) => ({ authorization: `Bearer ${secret}` });

/** Always on loopback: `host` only tells the guard what to assume. */
async function serve(given = {}) {
  const faults = [];
  const login = new Login('the-token');
  const app = guardedApp(serverSchema.parse(given), (error) => faults.push(error.message));
  app.get('/open', (c) => c.text('open'));
  app.get('/broken', () => Promise.reject(new Error('a private detail')));
  app.get('/who', async (c) =>
    c.text(await login.identify(c, async (key) => ({ sldx_1: 'ann', [LONG_KEY]: 'bob' })[key])),
  );
  app.post('/body', limitBody, async (c) => c.text(await c.req.text()));
  const server = await listen(app, { host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());
  const ask = async (path, headers = {}, options = {}) => {
    const response = await request(server.url + path, { headers, reset: true, ...options });
    return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
  };
  return { ask, faults, url: server.url };
}

describe('Host and Origin', () => {
  test.each([
    [{}, { host: 'localhost:8765' }, 200],
    [{}, { host: '[::1]:8765' }, 200],
    [{}, { host: 'other.example' }, 403],
    [{}, { host: 'localhost.other.example' }, 403],
    [{}, { host: '192.0.2.1' }, 403],
    [{ host: '0.0.0.0' }, { host: '192.0.2.1:80' }, 200],
    [{ host: '0.0.0.0' }, { host: 'other.example' }, 403],
    [{ allowed_hosts: ['Agent.example'] }, { host: 'agent.example', origin: 'https://agent.example' }, 200],
    [{}, { host: 'localhost:8765', origin: 'http://localhost:8765' }, 200],
    [{}, { host: 'localhost:8765', origin: 'http://localhost:3000' }, 403],
    [{}, { origin: 'null' }, 403],
  ])('with %j, %j gets %i', async (settings, headers, status) => {
    expect((await (await serve(settings)).ask('/open', headers)).status).toBe(status);
  });

  test('an allowed page passes its preflight, and can read a refusal', async () => {
    const { ask } = await serve({ allowed_origins: ['http://localhost:3001/admin'] });
    const origin = 'http://localhost:3001';
    const asking = { origin, 'access-control-request-headers': 'authorization' };
    expect((await ask('/who', asking, { method: 'OPTIONS' })).headers).toMatchObject({
      'access-control-allow-origin': origin,
      'access-control-allow-headers': 'authorization',
    });
    expect(await ask('/who', { origin })).toMatchObject({
      status: 401,
      headers: { 'access-control-allow-origin': origin },
    });
  });
});

describe('logging in', () => {
  test('takes the token or a key from a header or a subprotocol, and never from the URL', async () => {
    const { ask } = await serve();
    const protocols = `armature, bearer.${Buffer.from('the-token').toString('base64url')}`;
    expect((await ask('/who', bearer('the-token'))).text).toBe('token');
    expect((await ask('/who', { 'sec-websocket-protocol': protocols })).text).toBe('token');
    expect((await ask('/who/', { 'solidx-api-key': 'sldx_1' })).text).toBe('ann');
    expect((await ask('/who', bearer('sldx_1'))).text).toBe('ann');
    expect((await ask('/who?token=the-token')).status).toBe(401);
  });

  test('one stale secret locks nobody out, and ten different ones only those that could be guessed', async () => {
    const { ask } = await serve();
    for (let n = 0; n < 15; n++) expect((await ask('/who', bearer('stale'))).status).toBe(401);
    expect((await ask('/who', bearer('the-token'))).status).toBe(200);
    for (let n = 0; n < 9; n++) await ask('/who', bearer(`guess${n}`));
    expect(await ask('/who', bearer('the-token'))).toMatchObject({
      status: 429,
      headers: { 'retry-after': expect.stringMatching(/^\d+$/) },
    });
    expect((await ask('/who', bearer(LONG_KEY))).text).toBe('bob');
  });

  test('a wide bind needs a long token or keys', () => {
    const long = 'x'.repeat(16);
    expect(serverToken({ host: 'localhost' }, {}, false).madeUp).toBe(true);
    expect(() => serverToken({ host: '0.0.0.0' }, {}, false)).toThrow(/ARMATURE_TOKEN/);
    expect(() => serverToken({ host: '0.0.0.0', token: 'short' }, {}, true)).toThrow(/16 characters/);
    expect(serverToken({ host: '0.0.0.0' }, {}, true).madeUp).toBe(true);
    expect(serverToken({ host: '::' }, { ARMATURE_TOKEN: long }, false)).toEqual({
      value: long,
      madeUp: false,
    });
  });
});

test('bodies and rates are bounded', async () => {
  const { ask } = await serve({ rate_limit: 4 });
  expect((await ask('/body', {}, { method: 'POST', body: 'small' })).text).toBe('small');
  expect((await ask('/body', {}, { method: 'POST', body: Buffer.alloc(BODY_LIMIT + 1) })).status).toBe(413);
  const chunked = (piece) => ask('/body', {}, { method: 'POST', body: Readable.from([piece]) });
  expect((await chunked('small')).text).toBe('small');
  expect((await chunked(Buffer.alloc(BODY_LIMIT + 1))).status).toBe(413);
  expect((await ask('/open')).status).toBe(429);
});

test('a fault goes to the log and not to the caller', async () => {
  const { ask, faults } = await serve();
  expect(await ask('/broken')).toMatchObject({ status: 500, text: expect.not.stringContaining('private') });
  expect(faults).toEqual(['a private detail']);
});

test('a port that is taken is bad input', async () => {
  const port = Number(new URL((await serve()).url).port);
  await expect(listen({ fetch }, { host: '127.0.0.1', port })).rejects.toThrow(/another --port/);
});
