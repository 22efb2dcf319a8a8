import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { served } from '../support/server.js';

test('says at the start that DATABASE_URL cannot be reached, without its password', async () => {
  const broken = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => void broken.close());
  await once(broken, 'listening');
  const tried = once(broken, 'connection');
  const DATABASE_URL = `postgresql://ann:hunter2-password@127.0.0.1:${broken.address().port}/shop`;
  const { api, stop } = await served([], { env: { DATABASE_URL } });
  await tried;
  expect((await api('GET', '/sessions')).status).toBe(200);
  const { stderr } = await stop();
  expect(stderr).toContain('The database at DATABASE_URL cannot be reached');
  expect(stderr).not.toContain('hunter2');
});
