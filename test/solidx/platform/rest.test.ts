import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { restClient } from '../../../src/solidx/platform/rest.js';
import { bareProject } from './fixtures.js';

it('keeps no connection that the API could close while Armature is busy', async () => {
  const sockets = new Set();
  const server = createServer((request, response) => {
    sockets.add(request.socket);
    response.end('{}');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const client = restClient(bareProject(`PORT=${(server.address() as AddressInfo).port}`), {});
  for (let count = 0; count < 4; count++) expect((await client.request('POST', '/lead', {})).ok).toBe(true);
  expect(sockets.size).toBe(4);
});
