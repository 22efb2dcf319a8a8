import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands between a store and its loopback server, to count, hold back or cut what passes. */
export async function relayTo(settings) {
  const key = settings.url ? 'url' : 'endpoint';
  const address = new URL(settings[key]);
  const port = Number(address.port);
  const sockets = new Set();
  const relay = {
    answers: 0,
    /** The connection breaks once this many more bytes were sent. */
    bytesLeft: Number.POSITIVE_INFINITY,
    /** The server acts on the next request that holds this text, and the connection breaks in place of its answer. */
    loseAnswerTo: undefined,
    /** Each settles when what is sent may pass. */
    requestsPass: undefined,
    answersPass: undefined,
    /** Once a request that holds `text` has reached the server, nothing passes `until` then. */
    stallAfter: undefined,
  };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true });
    let isLost = false;
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => other.destroy());
    }
    client.on('data', async (data) => {
      await relay.requestsPass;
      relay.bytesLeft -= data.length;
      if (relay.bytesLeft < 0) return client.destroy();
      if (relay.loseAnswerTo && data.includes(relay.loseAnswerTo)) {
        isLost = true;
        relay.loseAnswerTo = undefined;
      }
      if (relay.stallAfter && data.includes(relay.stallAfter.text)) {
        relay.requestsPass = relay.answersPass = relay.stallAfter.until;
      }
      upstream.write(data);
    });
    upstream.on('data', async (data) => {
      relay.answers++;
      await relay.answersPass;
      if (isLost) client.destroy();
      else client.write(data);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  address.port = server.address().port;
  return Object.assign(relay, { settings: { ...settings, [key]: address.href } });
}

/** A promise with its `open`. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}
