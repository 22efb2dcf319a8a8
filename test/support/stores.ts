import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import dynalite from 'dynalite';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { storeFor } from '../../src/stores/index.js';
import { startRedis } from './redis.js';
import { tempFolder } from './temp.js';

export const STORE_TYPES = ['sqlite', 'json', 'redis', 'dynamodb'];

/** With keys given, the AWS SDK looks for none elsewhere. */
export const AWS_ENV = {
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'not-a-real-key',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
};

export const note = (sessionId, seq, text = `naïve 🙂 ${seq}`) => ({
  type: 'warning',
  text,
  sessionId,
  seq,
  at: seq,
});

export const summaryOf = (id, fields = {}) => ({
  ...{ id, title: id, folder: '/x', isConversation: true, status: 'done', updatedAt: 1 },
  ...fields,
});

export function openStore(settings) {
  const store = storeFor(settings, '/', AWS_ENV);
  onTestFinished(() => store.close());
  return store;
}

/** The `store` settings as variables, for the built program. */
export const storeEnv = (settings) => ({
  ...AWS_ENV,
  ...Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [`ARMATURE_STORE__${key.toUpperCase()}`, String(value)]),
  ),
});

/** Runs a redis-server and a dynalite for this test file, and gives the settings of an empty store of any type. */
export function withStoreServers() {
  const dynamo = dynalite({ createTableMs: 0 });
  // It would throw when a client leaves in the middle of a request.
  dynamo.on('request', (request) => request.removeAllListeners('error'));
  let redis;
  beforeAll(async () => {
    [redis] = await Promise.all([startRedis(), once(dynamo.listen(0, '127.0.0.1'), 'listening')]);
  });
  afterAll(async () => {
    dynamo.closeAllConnections();
    await Promise.all([redis.stop(), new Promise((resolve) => dynamo.close(resolve))]);
  });
  return (type, more = {}) => {
    const name = randomUUID();
    if (type === 'redis') return { type, url: redis.url, prefix: name, ...more };
    if (type === 'dynamodb')
      return { type, endpoint: `http://127.0.0.1:${dynamo.address().port}`, table: name, ...more };
    return { type, path: join(tempFolder(), 'store'), ...more };
  };
}
