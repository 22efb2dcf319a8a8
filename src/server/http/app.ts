import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { cors } from 'hono/cors';
import { allowedOrigins, originGuard, type Reach } from './origin.js';
import { rateLimit } from './rate.js';
import { Refusal, refusalFor } from './refusal.js';

/** For a request's body and a socket's frame. The longest message fits, at four bytes a character. */
export const BODY_LIMIT = 8 * 1024 * 1024;

export function clientAddress(c: Context): string {
  return (c.env as HttpBindings).incoming.socket.remoteAddress ?? '';
}

/** An app whose every route, upgrades included, is behind the Host and Origin guard and the rate limit. */
export function guardedApp(settings: Reach & { rate_limit: number }, onFault: (error: Error) => void): Hono {
  const count = rateLimit(settings.rate_limit);
  return new Hono({ strict: false })
    .use(originGuard(settings))
    .use(cors({ origin: allowedOrigins(settings), exposeHeaders: ['Mcp-Session-Id', 'Retry-After'] }))
    .use((c, next) => {
      count(clientAddress(c));
      return next();
    })
    .notFound((c) => c.json({ detail: 'Not Found' }, 404))
    .onError((error, c) => {
      const { message, code, status, headers } = refusalFor(error, onFault);
      return c.json({ error: code, detail: message }, status, headers);
    });
}

const limit = bodyLimit({
  maxSize: BODY_LIMIT,
  onError() {
    throw new Refusal(413, `The body is over ${BODY_LIMIT / 1024 / 1024} MiB. Send less.`);
  },
});

/** Goes after the login, so that nothing is read into memory for a stranger. */
export const limitBody: MiddlewareHandler = (c, next) => {
  // Hono copies a request of unstated length, and Node can copy only its own kind, not the adapter's.
  const { url, method, headers, body, signal } = c.req.raw;
  if (body) c.req.raw = new Request(url, { method, headers, body, signal, duplex: 'half' } as RequestInit);
  return limit(c, next);
};
