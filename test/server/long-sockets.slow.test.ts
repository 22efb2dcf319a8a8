import { once } from 'node:events';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { App } from '../../src/app/app.js';
import { startServer } from '../../src/server/server.js';
import { corePostgres } from '../support/postgres.js';
import { bearer, connectTo } from '../support/server.js';
import { tempFolder } from '../support/temp.js';

let postgres;
beforeAll(async () => {
  postgres = await corePostgres();
});
afterAll(() => postgres.close());

/** A server in this process, whose clock the test moves. */
async function serve() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const now = performance.now.bind(performance);
  let skipped = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now() + skipped);
  const { key, username, revoke } = await postgres.addKey({ permissions: ['agent:invoke'] });
  const env = {
    ARMATURE_HOME: tempFolder(),
    ARMATURE_SERVER__ROLES: `[${username}]`,
    DATABASE_URL: postgres.url,
  };
  const app = new App({ cwd: tempFolder(), env });
  const server = await startServer(app, { host: '127.0.0.1', port: 0, tell() {} });
  onTestFinished(async () => {
    await server.close(0);
    await app.close();
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  const connect = (options = {}) => connectTo(server.url, { headers: bearer(key), ...options });

  /** It ends once the server has had this client's answer to its ping. */
  async function halfAMinute({ socket, closed }) {
    skipped += 30_000;
    vi.advanceTimersByTime(30_000);
    await once(socket, 'ping');
    socket.ping();
    await Promise.race([once(socket, 'pong'), closed]);
  }
  return { connect, revoke, halfAMinute };
}

test('a socket that answers no ping is dropped, and one that does stays', async () => {
  const { connect, halfAMinute } = await serve();
  const [silent, alive] = [await connect({ autoPong: false }), await connect()];
  await halfAMinute(alive);
  await halfAMinute(alive);
  expect(await silent.closed).toBe(1006);
  expect(await alive.begin()).toEqual(expect.any(String));
});

test('a socket that only listens is closed once its key is revoked', async () => {
  const { connect, revoke, halfAMinute } = await serve();
  const client = await connect();
  await client.begin();
  await revoke();
  await halfAMinute(client);
  await halfAMinute(client);
  expect(await client.closed).toBe(1008);
  expect(client.frames.at(-1).data.error).toMatch(/^Unauthorized.*revoked/);
});

test('a socket outlasts an outage of the database, and takes no action during it', async () => {
  const { connect, halfAMinute } = await serve();
  const client = await connect();
  await postgres.stop();
  try {
    await halfAMinute(client);
    await halfAMinute(client);
    client.send('start_session');
    expect((await client.next('error')).data).toMatchObject({ status: 503 });
  } finally {
    await postgres.start();
  }
  expect(await client.begin()).toEqual(expect.any(String));
});
