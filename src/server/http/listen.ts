import { once } from 'node:events';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { createAdaptorServer, type WebSocketServerLike } from '@hono/node-server';
import type { Hono } from 'hono';
import { InputError, messageOf } from '../../runtime/errors.js';

const MOST_CONNECTIONS = 4096;
const HEADERS_MS = 10_000;
const REQUEST_MS = 60_000;
/** How long responses that are under way may take once the server closes. */
const CLOSING_MS = 2000;

export interface Listening {
  /** Where a client on this machine reaches it. */
  url: string;
  close(): Promise<void>;
}

export async function listen(
  app: Pick<Hono, 'fetch'>,
  { host, port }: { host: string; port: number },
  sockets?: WebSocketServerLike,
): Promise<Listening> {
  const server = createAdaptorServer({
    fetch: app.fetch,
    // The models' SDKs share this process, and expect Node's own Request and Response.
    overrideGlobalObjects: false,
    serverOptions: { headersTimeout: HEADERS_MS, requestTimeout: REQUEST_MS },
    ...(sockets && { websocket: { server: sockets } }),
  }) as Server;
  server.maxConnections = MOST_CONNECTIONS;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new InputError(
      `Cannot listen on ${host}:${port} (${messageOf(error)}). Choose another --port or --host.`,
    );
  }
  const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : host;
  return {
    url: `http://${isIPv6(name) ? `[${name}]` : name}:${(server.address() as AddressInfo).port}`,
    async close() {
      const impatience = setTimeout(() => server.closeAllConnections(), CLOSING_MS);
      await once(server.close(), 'close');
      clearTimeout(impatience);
    },
  };
}
