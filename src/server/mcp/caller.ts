import type { App } from '../../app/app.js';
import type { ServerDatabase } from '../database.js';
import { ApiKeys, type KeyHolder } from '../keys/keys.js';
import { ownerOf, TOKEN_OWNER } from '../owners.js';

export interface Caller {
  /** Absent for the server's token, and for the local user of a project with no keys. */
  holder?: KeyHolder | undefined;
  /** Of the sessions that its calls leave: in whose inbox those that wait are. */
  owner: string;
  /** It may answer its own calls' requests, run the project's code, change access, and read the home folder's skills. */
  trusted: boolean;
}

export function mcpKeys({ settings }: App, database: ServerDatabase): ApiKeys {
  const { required_permission: permission, cache_ttl: cacheSeconds } = settings.mcp.remote;
  return new ApiKeys(database, { permission, cacheSeconds });
}

/** Whoever started the program, or has the server's token. */
export function operator(holder?: KeyHolder): Caller {
  return { holder, owner: TOKEN_OWNER, trusted: true };
}

/** Core gives `mcp:invoke` to every user, so trust takes a role that may run the agent. */
export function remoteCaller(holder: KeyHolder, { settings }: App): Caller {
  const trusted = holder.roles.some((role) => settings.server.roles.includes(role));
  return trusted ? { holder, owner: ownerOf(holder.userId), trusted } : { ...operator(holder), trusted };
}

/** The ids of a caller's sessions start with this, and nobody else's do. */
export function idPrefixOf({ holder }: Caller): string {
  return `mcp${holder?.userId ?? ''}-`;
}
