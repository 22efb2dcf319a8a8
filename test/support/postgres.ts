import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { newSettings } from '../../src/solidx/platform/configure.js';
import { stopDaemon } from '../../src/solidx/platform/daemon.js';
import { connectDatabase, ensureDatabase } from '../../src/solidx/platform/database.js';
import { readEnv, updateEnv } from '../../src/solidx/platform/env.js';
import { projectAt } from '../../src/solidx/project.js';

const COMMON = `id serial PRIMARY KEY, created_at timestamp NOT NULL DEFAULT now(),
  updated_at timestamp NOT NULL DEFAULT now(), deleted_at timestamp`;

/** The columns that core 0.1.10 gives these tables, as far as Armature reads or writes them. */
const CORE_TABLES = `
  CREATE TABLE ss_user (${COMMON}, username varchar NOT NULL UNIQUE, active boolean NOT NULL DEFAULT true);
  CREATE TABLE ss_role_metadata (${COMMON}, name varchar NOT NULL UNIQUE);
  CREATE TABLE ss_permission_metadata (${COMMON}, name varchar NOT NULL UNIQUE);
  CREATE TABLE ss_user_roles_ss_role_metadata (
    ss_user_id integer REFERENCES ss_user, ss_role_metadata_id integer REFERENCES ss_role_metadata);
  CREATE TABLE ss_role_metadata_permissions_ss_permission_metadata (
    ss_role_metadata_id integer REFERENCES ss_role_metadata,
    ss_permission_metadata_id integer REFERENCES ss_permission_metadata);
  CREATE TABLE ss_user_api_key (${COMMON}, name varchar NOT NULL, hashed_key varchar NOT NULL UNIQUE,
    masked_key varchar NOT NULL, is_active boolean NOT NULL DEFAULT true, expires_at timestamp,
    last_used_at timestamp, user_id integer REFERENCES ss_user);
  CREATE TABLE ss_agent_sessions (${COMMON}, session_id varchar NOT NULL UNIQUE, user_id integer,
    project_root text, model_name varchar NOT NULL, status varchar NOT NULL,
    total_cost real NOT NULL DEFAULT 0, total_steps integer NOT NULL DEFAULT 0,
    total_input_tokens integer NOT NULL DEFAULT 0, total_output_tokens integer NOT NULL DEFAULT 0, summary text);
  CREATE TABLE ss_agent_events (${COMMON}, session_id varchar NOT NULL, turn_number integer NOT NULL,
    step_number integer, event_type varchar NOT NULL, event_data text, content text, tool_name varchar,
    tool_arguments text, tool_output text, tool_returncode integer, duration_ms real, cost real,
    input_tokens integer, output_tokens integer, model_used varchar);
  CREATE TABLE ss_mcp_audit_log (${COMMON}, user_id integer, api_key_id integer, username varchar(128),
    transport varchar(32) NOT NULL, mcp_session_id varchar(64), client_addr varchar(64),
    method varchar(64) NOT NULL, request_id varchar(64), tool_name varchar(128), request_params text,
    status varchar(16) NOT NULL, response_result text, error_code integer, error_message text, duration_ms real);`;

/**
 * A real PostgreSQL of the test's own, with core's tables of users, keys and agent records unless `tables` is false.
 * Start it in `beforeAll`, and `close` it in `afterAll`. `stop` and `start` make an outage.
 */
export async function corePostgres({ tables = true } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'armature-postgres-')));
  mkdirSync(join(root, 'solid-api'));
  writeFileSync(join(root, 'solid-api/package.json'), '{"dependencies":{"@solidxai/core":"0.1.10"}}');
  const project = projectAt(root);
  updateEnv(project, await newSettings('test', {}));
  const start = () => ensureDatabase(project, {});
  const stop = () => stopDaemon(project, 'postgres');
  const query = async (sql, values = undefined) => {
    const client = await connectDatabase(project);
    try {
      return (await client.query(sql, values)).rows;
    } finally {
      await client.end();
    }
  };
  await start();
  if (tables) await query(CORE_TABLES);
  const { DEFAULT_DATABASE_USER: user, DEFAULT_DATABASE_PASSWORD: password, ...env } = readEnv(project);

  /** A new user, with a role of their own and one key. */
  async function addKey({
    username = `user-${randomBytes(4).toString('hex')}`,
    permissions = ['mcp:invoke'],
  } = {}) {
    const key = `sldx_${randomBytes(32).toString('hex')}`;
    const [ids] = await query(
      `WITH u AS (INSERT INTO ss_user (username) VALUES ($1) RETURNING id),
        r AS (INSERT INTO ss_role_metadata (name) VALUES ($1) RETURNING id),
        p AS (INSERT INTO ss_permission_metadata (name) SELECT unnest($2::text[])
          ON CONFLICT (name) DO UPDATE SET updated_at = now() RETURNING id),
        held AS (INSERT INTO ss_user_roles_ss_role_metadata SELECT u.id, r.id FROM u, r),
        granted AS (INSERT INTO ss_role_metadata_permissions_ss_permission_metadata SELECT r.id, p.id FROM r, p)
      INSERT INTO ss_user_api_key (name, hashed_key, masked_key, user_id) SELECT 'test', $3, 'sldx_****', id FROM u
      RETURNING id AS "keyId", user_id AS "userId"`,
      [username, permissions, createHash('sha256').update(key).digest('hex')],
    );
    const revoke = () => query('UPDATE ss_user_api_key SET is_active = false WHERE id = $1', [ids.keyId]);
    return { key, username, ...ids, revoke };
  }

  return {
    url: `postgresql://${user}:${password}@127.0.0.1:${env.DEFAULT_DATABASE_PORT}/${env.DEFAULT_DATABASE_NAME}`,
    /** The project whose private database it is. */
    project,
    query,
    addKey,
    start,
    stop,
    async close() {
      await stop();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
