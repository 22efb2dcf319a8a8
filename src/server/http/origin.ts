import { isIP } from 'node:net';
import { hostname } from 'node:os';
import type { MiddlewareHandler } from 'hono';
import ipaddr from 'ipaddr.js';
import type { ServerSettings } from '../../config/sections/server.js';
import { Refusal } from './refusal.js';

export type Reach = Pick<ServerSettings, 'host' | 'allowed_hosts' | 'allowed_origins'>;

export function isLoopback(host: string): boolean {
  const name = unbracketed(host).toLowerCase();
  return name === 'localhost' || (isIP(name) !== 0 && ipaddr.process(name).range() === 'loopback');
}

export function allowedOrigins({ allowed_origins }: Reach): string[] {
  return allowed_origins.map((address) => new URL(address).origin);
}

/** Keeps out other web pages, whether they call across origins or point a name of their own at this address. */
export function originGuard(reach: Reach): MiddlewareHandler {
  const wide = !isLoopback(reach.host);
  const names = [
    ...reach.allowed_hosts,
    ...(wide ? [reach.host.toLowerCase(), hostname().toLowerCase()] : []),
  ];
  const origins = allowedOrigins(reach);
  // Only a name can be pointed elsewhere, so a wide bind answers to any number: it may be behind a port mapping.
  const isOwn = (name: string): boolean =>
    isLoopback(name) || names.includes(name) || (wide && isIP(unbracketed(name)) !== 0);

  return (c, next) => {
    const host = c.req.header('host')?.toLowerCase() ?? '';
    if (!isOwn(host.replace(/:\d+$/, ''))) {
      throw new Refusal(403, 'The server does not answer to this host name. Add it to server.allowed_hosts.');
    }
    const origin = c.req.header('origin');
    if (origin !== undefined && ![`http://${host}`, `https://${host}`, ...origins].includes(origin)) {
      throw new Refusal(
        403,
        'Pages of this origin may not call the server. Add it to server.allowed_origins.',
      );
    }
    return next();
  };
}

function unbracketed(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
