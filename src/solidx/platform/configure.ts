import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import { InputError } from '../../runtime/errors.js';
import type { Project } from '../project.js';
import { type Env, readEnv, readEnvFile, synchronizes, updateEnv } from './env.js';
import { freePort, LOOPBACK } from './ports.js';

export const DATA_FOLDER = '.armature/postgres';

const PRIVATE_USER = 'armature_private';
const ADDRESS_KEY = /^DEFAULT_DATABASE_(HOST|PORT|NAME|USER|PASSWORD)$/;
// 3001 is the admin UI's.
const API_PORTS = [3000, 3010, 3020, 3030, 3040];

/** True while the settings name the database that Armature runs; pointing them elsewhere ends that. */
export function usesPrivateDatabase(env: Env): boolean {
  return env.DEFAULT_DATABASE_USER === PRIVATE_USER && env.DEFAULT_DATABASE_HOST === LOOPBACK;
}

/** Gives a project the settings that it lacks, as in a fresh clone. Those that it has are kept. */
export async function configure(project: Project): Promise<void> {
  const env = readEnvFile(project);
  if (env.DEFAULT_DATABASE_HOST) return;
  const settings = await newSettings(basename(project.root), { ...process.env, ...env });
  settings.DEFAULT_DATABASE_SYNCHRONIZE = String(synchronizes(project));
  if (env.PORT) settings.BASE_URL = `http://${LOOPBACK}:${env.PORT}`;
  const missing = Object.entries(settings).filter(([key]) => !env[key] || ADDRESS_KEY.test(key));
  updateEnv(project, Object.fromEntries(missing));
}

/** The settings with the database that `up` would use, or undefined if it would make a private one. */
export function databaseEnv(project: Project): Env | undefined {
  const env = readEnv(project);
  const given = readEnvFile(project).DEFAULT_DATABASE_HOST ? env : givenDatabase({ ...process.env, ...env });
  return given && { ...env, ...given };
}

/** Everything that a new project's `.env` needs, on the database that `given` names or else a private one. */
export async function newSettings(name: string, given: NodeJS.ProcessEnv): Promise<Env> {
  const port = await freePort(API_PORTS);
  const database = givenDatabase(given);
  return {
    ENV: 'dev',
    SOLID_APP_NAME: name.replace(/[^\p{L}\p{N} ._-]/gu, ''),
    PORT: String(port),
    BASE_URL: `http://${LOOPBACK}:${port}`,
    SECURITY_CORS_ORIGINS: `localhost,${LOOPBACK}`,
    ...(database ?? (await privateDatabase())),
    DEFAULT_DATABASE_SYNCHRONIZE: 'true',
    IAM_JWT_SECRET: secret(),
    IAM_JWT_TOKEN_AUDIENCE: 'solid-api',
    IAM_JWT_TOKEN_ISSUER: 'solid-api',
    IAM_ALLOW_PUBLIC_REGISTRATION: 'false',
    IAM_DEFAULT_ROLE: 'Public',
    // The earlier core has no default, and crashes on the first queued job without it.
    QUEUES_SERVICE_ROLE: 'both',
  };
}

async function privateDatabase(): Promise<Env> {
  return {
    DEFAULT_DATABASE_HOST: LOOPBACK,
    DEFAULT_DATABASE_PORT: String(await freePort()),
    DEFAULT_DATABASE_NAME: 'solidx',
    DEFAULT_DATABASE_USER: PRIVATE_USER,
    DEFAULT_DATABASE_PASSWORD: secret(),
  };
}

function givenDatabase(given: NodeJS.ProcessEnv): Env | undefined {
  if (given.DEFAULT_DATABASE_HOST) {
    return Object.fromEntries(Object.entries(given).filter(([key]) => ADDRESS_KEY.test(key))) as Env;
  }
  if (!given.DATABASE_URL) return undefined;
  try {
    return databaseAt(new URL(given.DATABASE_URL));
  } catch {
    throw new InputError(
      'DATABASE_URL is not of the form postgres://USER:PASSWORD@HOST:PORT/NAME. Mend it (write # / ? and % in a password as %23 %2F %3F and %25), or unset it to get a private database.',
    );
  }
}

function databaseAt(url: URL): Env {
  const name = decodeURIComponent(url.pathname.slice(1));
  if (!/^postgres(ql)?:$/.test(url.protocol) || !url.hostname || !url.username || !name) {
    throw new TypeError('Not a whole PostgreSQL address');
  }
  const sslMode = url.searchParams.get('sslmode');
  return {
    DEFAULT_DATABASE_HOST: url.hostname.replace(/^\[|\]$/g, ''),
    DEFAULT_DATABASE_PORT: url.port || '5432',
    DEFAULT_DATABASE_NAME: name,
    DEFAULT_DATABASE_USER: decodeURIComponent(url.username),
    DEFAULT_DATABASE_PASSWORD: decodeURIComponent(url.password),
    ...(sslMode && { PGSSLMODE: sslMode }),
  };
}

function secret(): string {
  return randomBytes(32).toString('hex');
}
