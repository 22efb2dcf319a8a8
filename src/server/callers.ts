import { hash } from 'node:crypto';
import type { Context } from 'hono';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import type { ServerSettings } from '../config/sections/server.js';
import { describeFailure, type ServerDatabase } from './database.js';
import { cannotCheck, holderIn, type Login } from './http/login.js';
import { Refusal } from './http/refusal.js';
import { ApiKeys, KEY_PREFIX } from './keys/keys.js';
import { ownerOf, TOKEN_OWNER } from './owners.js';

export interface Caller {
  /** Marks their sessions. */
  owner: string;
  /** Stands in the journal beside their answers. */
  name: string;
}

const TOKEN_HOLDER: Caller = { owner: TOKEN_OWNER, name: "the server's token" };
const PERMISSION = 'agent:invoke';
const CACHE_SECONDS = 15;
const APP_TIMEOUT_MS = 10_000;
const JWT = /^[\w-]+\.[\w-]+\.[\w-]+$/;

// Core gives the permission to every user, and the agent has a shell, so a role has to be named as well.
const ENTITLED_USER = `
  SELECT u.username FROM ss_user u
  JOIN ss_user_roles_ss_role_metadata held ON held.ss_user_id = u.id
  JOIN ss_role_metadata r ON r.id = held.ss_role_metadata_id AND r.deleted_at IS NULL
  JOIN ss_role_metadata_permissions_ss_permission_metadata granted ON granted.ss_role_metadata_id = r.id
  JOIN ss_permission_metadata p ON p.id = granted.ss_permission_metadata_id AND p.deleted_at IS NULL
  WHERE u.id = $1 AND u.active AND u.deleted_at IS NULL AND r.name = ANY($2) AND p.name = $3`;

const meSchema = z.object({ data: z.object({ user: z.object({ id: z.int() }) }) });

/** Lets in the server's token, and the API keys and access tokens of SolidX users who may run the agent. */
export class Callers {
  private readonly keys: ApiKeys;
  private readonly known = new LRUCache<string, Caller>({ max: 1000, ttl: CACHE_SECONDS * 1000 });

  constructor(
    private readonly login: Login,
    private readonly database: ServerDatabase,
    private readonly settings: Pick<ServerSettings, 'roles'>,
    /** The SolidX API that vouches for access tokens. */
    readonly appAddress: string | undefined,
    private readonly tell: (message: string) => void,
  ) {
    this.keys = new ApiKeys(database, { permission: PERMISSION, cacheSeconds: 0 });
  }

  async identify(c: Context, secret?: string): Promise<Caller> {
    const caller = await this.login.identify(c, (given) => this.userWith(given), secret);
    return caller === 'token' ? TOKEN_HOLDER : caller;
  }

  private async userWith(secret: string): Promise<Caller | undefined> {
    const digest = hash('sha256', secret);
    const known = this.known.get(digest);
    if (known) return known;
    const id = await (secret.startsWith(KEY_PREFIX) ? this.holderOfKey(secret) : this.holderOfToken(secret));
    if (id === undefined) return undefined;
    const { roles } = this.settings;
    const [user] = await this.database
      .query<{ username: string }>(ENTITLED_USER, [id, roles, PERMISSION])
      .catch((error) =>
        cannotCheck(`Users cannot be read from the database (${describeFailure(error)}).`, this.tell),
      );
    if (!user) {
      const needed = `an active user with ${PERMISSION} and a role in server.roles (${roles.join(', ')})`;
      throw new Refusal(403, `The agent has a shell, so it needs ${needed}.`);
    }
    const caller = { owner: ownerOf(id), name: user.username };
    this.known.set(digest, caller);
    return caller;
  }

  private async holderOfKey(key: string): Promise<number | undefined> {
    return holderIn(await this.keys.check(key), this.tell)?.userId;
  }

  private async holderOfToken(token: string): Promise<number | undefined> {
    if (!this.appAddress || !JWT.test(token)) return undefined;
    const ask = async (): Promise<number | undefined> => {
      const response = await fetch(`${this.appAddress}/api/iam/me`, {
        headers: { authorization: `Bearer ${token}` },
        redirect: 'error',
        signal: AbortSignal.timeout(APP_TIMEOUT_MS),
      });
      const body = await response.text();
      if (response.status === 401 || response.status === 403) return undefined;
      if (!response.ok) throw new Error(`status ${response.status}`);
      return meSchema.parse(JSON.parse(body)).data.user.id;
    };
    return ask().catch((error) =>
      cannotCheck(`The SolidX API at BASE_URL did not check a token (${describeFailure(error)}).`, this.tell),
    );
  }
}
