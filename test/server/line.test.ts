import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { Line } from '../../src/server/socket/line.js';

test.each(['reads on', 'leaves'])('congestion lasts until a reader who stopped %s', async (then) => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const reader = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  onTestFinished(() => reader.terminate());
  const [[socket, request]] = await Promise.all([once(server, 'connection'), once(reader, 'open')]);
  const heard = [];
  reader.on('message', (data) => heard.push(JSON.parse(String(data)).index)).pause();

  const line = new Line(socket, request.socket);
  expect(line.congestion()).toBeUndefined();
  // More than the system's own buffers hold.
  const sent = Array.from({ length: 32 }, (_, index) => index);
  for (const index of sent) line.send({ index, text: 'x'.repeat(1024 * 1024) });
  const congestion = line.congestion();
  expect(congestion).toBeInstanceOf(Promise);

  if (then === 'leaves') reader.terminate();
  else reader.resume();
  await congestion;
  expect(line.congestion()).toBeUndefined();
  if (then === 'reads on') await expect.poll(() => heard, { timeout: 30_000 }).toEqual(sent);
});
