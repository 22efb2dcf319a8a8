import pg from 'pg';
import { messageOf } from '../../runtime/errors.js';
import type { Project } from '../project.js';
import { DATA_FOLDER, databaseEnv, usesPrivateDatabase } from './configure.js';
import { ENV_FILE, type Env, readEnv, usesPostgres } from './env.js';
import { type RunOptions, StageError } from './stage.js';

const WRONG_PASSWORD = '28P01';
export const NO_SUCH_DATABASE = '3D000';
export const NO_SUCH_TABLE = '42P01';

/** A connection to the project's PostgreSQL, which the caller ends. */
export function connectDatabase(project: Project): Promise<pg.Client> {
  return connect(databaseEnv(project) ?? readEnv(project));
}

export function describeDatabase(env: Env): string {
  const address = `${env.DEFAULT_DATABASE_HOST}:${env.DEFAULT_DATABASE_PORT}`;
  return usesPrivateDatabase(env)
    ? `private PostgreSQL at ${address}, with its data in ${DATA_FOLDER}`
    : `${env.DEFAULT_DATABASE_NAME} at ${address}`;
}

/** Starts the database if it is the private one, creates it if its server lacks it, and checks that it answers. */
export async function ensureDatabase(project: Project, options: RunOptions): Promise<void> {
  if (!usesPostgres(project)) return;
  if (usesPrivateDatabase(readEnv(project))) {
    await (await import('./private-database.js')).startPrivateDatabase(project, options);
  }
  const env = readEnv(project);
  try {
    await query(env, 'SELECT 1').catch((error: unknown) => {
      if (codeOf(error) !== NO_SUCH_DATABASE) throw error;
      const name = pg.escapeIdentifier(env.DEFAULT_DATABASE_NAME ?? '');
      options.onProgress?.(`Creating the database ${name}`);
      return query({ ...env, DEFAULT_DATABASE_NAME: 'postgres' }, `CREATE DATABASE ${name}`);
    });
  } catch (error) {
    const remedy =
      usesPrivateDatabase(env) && codeOf(error) === WRONG_PASSWORD
        ? `Restore the DEFAULT_DATABASE_PASSWORD that ${ENV_FILE} had, or run "armature down" and move ${DATA_FOLDER} away to begin with an empty database.`
        : `Start that server, or correct the DEFAULT_DATABASE_ settings in ${ENV_FILE}.`;
    throw new StageError(
      'database',
      `  ${describeDatabase(env)}: ${messageOf(error) || codeOf(error)}`,
      remedy,
    );
  }
}

/** The modules that the database knows, or undefined if it is not one that we can ask. */
export async function seededModules(project: Project): Promise<string[] | undefined> {
  if (!usesPostgres(project)) return undefined;
  try {
    const rows = await query<{ name: string }>(readEnv(project), 'SELECT name FROM ss_module_metadata');
    return rows.map((row) => row.name);
  } catch (error) {
    if (codeOf(error) === NO_SUCH_TABLE) return [];
    throw error;
  }
}

async function query<Row extends pg.QueryResultRow>(env: Env, sql: string): Promise<Row[]> {
  const client = await connect(env);
  try {
    return (await client.query<Row>(sql)).rows;
  } finally {
    await client.end();
  }
}

export function connectionOf(env: Env): pg.ClientConfig {
  const sslMode = env.PGSSLMODE ?? 'disable';
  return {
    host: env.DEFAULT_DATABASE_HOST,
    port: Number(env.DEFAULT_DATABASE_PORT || 5432),
    database: env.DEFAULT_DATABASE_NAME,
    user: env.DEFAULT_DATABASE_USER,
    password: env.DEFAULT_DATABASE_PASSWORD,
    ssl: sslMode === 'disable' ? undefined : { rejectUnauthorized: sslMode !== 'no-verify' },
  };
}

async function connect(env: Env): Promise<pg.Client> {
  const client = new pg.Client({ ...connectionOf(env), connectionTimeoutMillis: 10_000 });
  // A server that goes away fails the next query; unheard, this event would end Armature.
  client.on('error', () => {});
  await client.connect();
  return client;
}

export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string }).code;
}
