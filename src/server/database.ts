import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { InputError, messageOf } from '../runtime/errors.js';
import { DATA_FOLDER, usesPrivateDatabase } from '../solidx/platform/configure.js';
import { codeOf, connectionOf, NO_SUCH_TABLE } from '../solidx/platform/database.js';
import { type Env, readEnv, usesPostgres } from '../solidx/platform/env.js';
import { type Project, projectAt } from '../solidx/project.js';

const POOL = { max: 4, connectionTimeoutMillis: 5_000, query_timeout: 10_000, allowExitOnIdle: true };

/**
 * The PostgreSQL that a server keeps its records in and checks keys against: DATABASE_URL, or else the project's.
 * The address is read at each use, since a project gets its database at its first start, and a private one can move.
 */
export class ServerDatabase {
  private current: { address: string; pool: pg.Pool } | undefined;

  constructor(
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  get isConfigured(): boolean {
    return this.connection() !== undefined;
  }

  /** Throws if there is no database, or it is down. */
  async query<Row extends pg.QueryResultRow>(sql: string, values: unknown[] = []): Promise<Row[]> {
    return (await this.pool().query<Row>(sql, values)).rows;
  }

  /** For tables that core may not have made: `create` runs if one is missing. */
  async queryCreating<Row extends pg.QueryResultRow>(
    create: string,
    sql: string,
    values: unknown[],
  ): Promise<Row[]> {
    try {
      return await this.query<Row>(sql, values);
    } catch (error) {
      if (codeOf(error) !== NO_SUCH_TABLE) throw error;
      await this.query(create);
      return this.query<Row>(sql, values);
    }
  }

  /** Starts the project's private database, if that is the one in use and it is stopped. Its folder can name programs to run. */
  async wake(): Promise<void> {
    const project = projectAt(this.folder);
    if (!project || !hasPrivateData(project)) return;
    const settings = readEnv(project);
    const {
      DEFAULT_DATABASE_HOST: host,
      DEFAULT_DATABASE_PORT: port,
      DEFAULT_DATABASE_NAME: name,
    } = settings;
    // solidctl passes the project's own address.
    const isInUse = !this.env.DATABASE_URL || this.env.DATABASE_URL.endsWith(`@${host}:${port}/${name}`);
    if (!isInUse || !usesPrivateDatabase(settings)) return;
    (await import('../tools/solidx/consent.js')).refuseUntrustedDatabase(project.root);
    await (await import('../solidx/platform/private-database.js')).startPrivateDatabase(project, {});
  }

  async close(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    await current?.pool.end();
  }

  private pool(): pg.Pool {
    const connection = this.connection();
    if (!connection) throw new Error('No database is configured.');
    const address = JSON.stringify(connection);
    if (this.current?.address !== address) {
      void this.close();
      // A server that goes away fails the next query; unheard, this event would end Armature.
      this.current = { address, pool: new pg.Pool({ ...connection, ...POOL }).on('error', () => {}) };
    }
    return this.current.pool;
  }

  private connection(): pg.ClientConfig | undefined {
    const project = projectAt(this.folder);
    const settings = project ? readEnv(project) : {};
    if (this.env.DATABASE_URL) return { connectionString: escaped(this.env.DATABASE_URL, settings) };
    if (!project || !settings.DEFAULT_DATABASE_HOST || !usesPostgres(project)) return undefined;
    return usesPrivateDatabase(settings) && !hasPrivateData(project) ? undefined : connectionOf(settings);
  }
}

/** Node reports a refused connection to a name with several addresses by its code alone. */
export function describeFailure(error: unknown): string {
  return messageOf(error) || String(codeOf(error));
}

/** PostgreSQL refuses NUL and half a surrogate pair, and one such row would hold up all the others. */
export function storable(text: string | undefined, most = Number.POSITIVE_INFINITY): string | undefined {
  const cut = text && text.length > most ? `${text.slice(0, most - 1)}…` : text;
  return cut?.replaceAll('\0', '\ufffd').toWellFormed();
}

function hasPrivateData({ root }: Project): boolean {
  return existsSync(join(root, DATA_FOLDER, 'data'));
}

/** solidctl builds the address from the project's settings, and does not escape the password. */
function escaped(url: string, { DEFAULT_DATABASE_PASSWORD: password }: Env): string {
  const address = password ? url.replace(`:${password}@`, `:${encodeURIComponent(password)}@`) : url;
  if (/^postgres(ql)?(\+\w+)?:\/\//.test(address)) return address;
  throw new InputError(
    'Keys and records are kept in PostgreSQL only, and DATABASE_URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/NAME.',
  );
}
