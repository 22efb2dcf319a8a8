import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import { startRedis } from './redis.js';
import { served } from './server.js';
import { tempFolder } from './temp.js';

export const PATIENCE = { timeout: 30_000 };

/** A private Redis, and built servers on it that each have a home and a model of their own, but one script. */
export async function cluster(script, { env: shared = {}, args = [] } = {}) {
  const redis = await startRedis();
  const client = new Redis(redis.url).on('error', () => {});
  onTestFinished(() => {
    client.disconnect();
    return redis.stop();
  });
  const folder = tempFolder();
  const add = ({ cwd = folder, env = {} } = {}) =>
    served(script, {
      cwd,
      args,
      env: {
        ARMATURE_STORE__TYPE: 'redis',
        ARMATURE_STORE__URL: redis.url,
        ARMATURE_STORE__LEASE: '3',
        ...shared,
        ...env,
      },
    });
  const linesOf = (name) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8').split('\n').length - 1 : 0;
  return { redis, client, folder, add, linesOf };
}

/** A reply that waits until the test lets it go. */
export function gate() {
  const target = new EventTarget();
  const opened = once(target, 'open');
  return { opened, open: () => target.dispatchEvent(new Event('open')) };
}

export async function follow(server, session_id, after_seq = 0) {
  const client = await server.connect();
  client.send('resume_session', { session_id, after_seq });
  expect(await client.next('session_started')).toMatchObject({ session_id, resumed: true });
  return client;
}

/** What the clients heard, one after the other, is the whole stored session, each frame once. */
export async function expectWhole(server, session_id, ...clients) {
  const { events } = (await server.api('GET', `/sessions/${session_id}`)).body;
  expect(clients.flatMap((client) => client.numbered())).toEqual(events);
  return (type) => events.filter((frame) => frame.type === type);
}
