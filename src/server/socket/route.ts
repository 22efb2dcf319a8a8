import { type HttpBindings, upgradeWebSocket } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { type WebSocket, WebSocketServer } from 'ws';
import { BODY_LIMIT } from '../http/app.js';
import { presentedSecret } from '../http/login.js';
import { PROTOCOL } from '../protocol.js';
import type { Services } from '../services.js';
import { Connection } from './connection.js';
import { Line } from './line.js';

/** What a socket gets before it has logged in. */
const STRANGER = { milliseconds: 10_000, bytes: 64 * 1024 };
const GOING_AWAY = 1001;
const CLOSING_MS = 2000;

export function socketServer(): WebSocketServer {
  return new WebSocketServer({
    noServer: true,
    maxPayload: BODY_LIMIT,
    // Never the one that holds the secret.
    handleProtocols: (offered) => offered.has(PROTOCOL) && PROTOCOL,
  });
}

export function closeSockets({ clients }: WebSocketServer): void {
  for (const socket of clients) {
    socket.close(GOING_AWAY, 'The server is stopping');
    setTimeout(() => socket.terminate(), CLOSING_MS).unref();
  }
}

export function socketRoute(services: Services): MiddlewareHandler {
  const { callers } = services;
  return upgradeWebSocket(async (c) => {
    // SolidX's chat page can prove who it is only in its first action.
    const logsInLater = callers.appAddress !== undefined && !presentedSecret(c);
    const caller = logsInLater ? undefined : await callers.identify(c);
    const { socket: wire } = (c.env as HttpBindings).incoming;
    return {
      onOpen(_, { raw }) {
        const socket = raw as WebSocket;
        const connection = new Connection(socket, new Line(socket, wire), services, (secret) =>
          callers.identify(c, secret),
        );
        connection.caller = caller;
        if (caller) return;
        const dropStranger = (): void => {
          if (!connection.caller) socket.terminate();
        };
        setTimeout(dropStranger, STRANGER.milliseconds).unref();
        wire.on('data', () => wire.bytesRead > STRANGER.bytes && dropStranger());
      },
    };
  });
}
