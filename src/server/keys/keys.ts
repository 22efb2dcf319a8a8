import { hash as hashOf } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { describeFailure, type ServerDatabase } from '../database.js';

export const KEY_HEADER = 'solidx-api-key';
export const KEY_PREFIX = 'sldx_';

const MOST_CACHED = 1_000;

// Core itself lets a deactivated user's key pass, which we do not.
const FIND_KEY = `
  SELECT k.id AS "keyId", u.id AS "userId", u.username, k.expires_at AS "expiresAt",
    k.is_active AS "keyActive", u.active AND u.deleted_at IS NULL AS "userActive",
    array_remove(array_agg(DISTINCT r.name::text), NULL) AS roles,
    array_remove(array_agg(DISTINCT p.name::text), NULL) AS permissions
  FROM ss_user_api_key k JOIN ss_user u ON u.id = k.user_id
  LEFT JOIN ss_user_roles_ss_role_metadata held ON held.ss_user_id = u.id
  LEFT JOIN ss_role_metadata r ON r.id = held.ss_role_metadata_id AND r.deleted_at IS NULL
  LEFT JOIN ss_role_metadata_permissions_ss_permission_metadata granted ON granted.ss_role_metadata_id = r.id
  LEFT JOIN ss_permission_metadata p ON p.id = granted.ss_permission_metadata_id AND p.deleted_at IS NULL
  WHERE k.hashed_key = $1 AND k.deleted_at IS NULL
  GROUP BY k.id, u.id`;

export interface KeyHolder {
  userId: number;
  keyId: number;
  username: string;
  roles: string[];
  permissions: string[];
}

export type KeyCheck =
  | { status: 'accepted'; holder: KeyHolder }
  /** `refused` is a key that is missing or no good (401); `forbidden` is a good one without the permission (403). */
  | { status: 'refused' | 'forbidden'; reason: string; holder?: KeyHolder }
  /** No database is configured, or it has no key table, so nobody can have a key. */
  | { status: 'no-keys'; reason: string }
  /** The database is down, which lets no one in (503). */
  | { status: 'unavailable'; reason: string };

export interface KeyRules {
  permission: string;
  /** How long an accepted key is trusted without asking again. */
  cacheSeconds: number;
}

interface KeyRow extends KeyHolder {
  expiresAt: Date | null;
  keyActive: boolean;
  userActive: boolean;
}

/** Checks SolidX API keys in the project's own tables. */
export class ApiKeys {
  /** By hash, so that no key stays in memory. Refusals are not kept: a new key or role works at once. */
  private readonly accepted = new LRUCache<string, KeyHolder>({ max: MOST_CACHED });

  constructor(
    private readonly database: ServerDatabase,
    private readonly rules: KeyRules,
  ) {}

  /** Never throws. With no key, it tells whether one is needed. */
  async check(key: string | undefined, { fresh = false } = {}): Promise<KeyCheck> {
    const hash = key ? hashOf('sha256', key.trim()) : undefined;
    const holder = hash && !fresh ? this.accepted.get(hash) : undefined;
    if (holder) return { status: 'accepted', holder };
    try {
      return await this.lookUp(hash).catch(async () => {
        await this.database.wake();
        return this.lookUp(hash);
      });
    } catch (error) {
      const reason = `The database that holds the API keys cannot be read (${describeFailure(error)}).`;
      return { status: 'unavailable', reason };
    }
  }

  private async lookUp(hash: string | undefined): Promise<KeyCheck> {
    const { database, rules } = this;
    if (!database.isConfigured) {
      return { status: 'no-keys', reason: 'No database is configured, so there are no API keys.' };
    }
    const [table] = await database.query("SELECT WHERE to_regclass('ss_user_api_key') IS NOT NULL");
    if (!table) return { status: 'no-keys', reason: 'The database has no table of API keys.' };
    if (!hash) return { status: 'refused', reason: 'No API key was given.' };

    const [row] = await database.query<KeyRow>(FIND_KEY, [hash]);
    this.accepted.delete(hash);
    if (!row) return { status: 'refused', reason: 'The API key is not known.' };
    const { expiresAt, keyActive, userActive, ...holder } = row;
    const lifeLeft = (expiresAt?.getTime() ?? Infinity) - Date.now();
    if (!keyActive) return { status: 'refused', reason: 'The API key was revoked.', holder };
    if (lifeLeft <= 0) return { status: 'refused', reason: 'The API key has expired.', holder };
    if (!userActive) return { status: 'refused', reason: "The API key's user is deactivated.", holder };
    if (!holder.permissions.includes(rules.permission)) {
      const reason = `No role of ${row.username} has the permission ${rules.permission}.`;
      return { status: 'forbidden', reason, holder };
    }

    const ttl = Math.floor(Math.min(rules.cacheSeconds * 1000, lifeLeft));
    if (ttl > 0) this.accepted.set(hash, holder, { ttl });
    // A read-only account may check keys too.
    database
      .query('UPDATE ss_user_api_key SET last_used_at = $2 WHERE id = $1', [row.keyId, new Date()])
      .catch(() => {});
    return { status: 'accepted', holder };
  }
}
