import type { App } from '../../app/app.js';
import type { ServerDatabase } from '../database.js';
import { ApiKeys, type KeyHolder } from '../keys/keys.js';

export interface Caller {
  /** Absent for the server's token, and for the local user of a project with no keys. */
  holder?: KeyHolder | undefined;
  /** Owns the sessions that its calls leave. Absent for whoever runs the server. */
  owner?: string | undefined;
  /** It may run the project's code on this machine, and read the skills in the home folder. */
  trusted: boolean;
}

export function mcpKeys({ settings }: App, database: ServerDatabase): ApiKeys {
  const { required_permission: permission, cache_ttl: cacheSeconds } = settings.mcp.remote;
  return new ApiKeys(database, { permission, cacheSeconds });
}

/** Core gives `mcp:invoke` to every user, so running code takes what running the agent takes. */
export function remoteCaller(holder: KeyHolder, { settings }: App): Caller {
  const trusted =
    holder.roles.includes('Admin') || holder.permissions.includes(settings.server.key_permission);
  return { holder, owner: `user:${holder.userId}`, trusted };
}
