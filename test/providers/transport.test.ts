import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { exchange } from '../../src/providers/transport.js';

test.each(['\nmore\n', ''])('a long line that ends in %j arrives whole', async (end) => {
  const body = 'é word '.repeat(200_000) + end;
  const server = createServer((_, response) => response.end(body));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;

  const text = await exchange({ provider: 'openai', url, env: {} }, undefined, async (fetch) =>
    (await fetch(url)).text(),
  );

  expect(text === body).toBe(true);
});
