import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDotenv } from '../../config/dotenv.js';
import { packagePath } from '../../config/paths.js';
import { readBytes } from '../../config/read-bytes.js';
import { replaceFile } from '../../config/replace-file.js';
import { childEnvironment } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import type { Project } from '../project.js';
import { statePath } from './state.js';

export type Env = Record<string, string>;

export const ENV_FILE = 'solid-api/.env';

/** The project's settings. A database setting that its file lacks comes from the environment, as it does for the API. */
export function readEnv(project: Project): Env {
  const inherited = Object.entries(process.env).filter(([key]) => key.startsWith('DEFAULT_DATABASE_'));
  return { ...(Object.fromEntries(inherited) as Env), ...readEnvFile(project) };
}

export function readEnvFile(project: Project): Env {
  return parseDotenv(new TextDecoder().decode(envBytes(project)));
}

/** Sets these keys, and leaves every other line as it is. */
export function updateEnv(project: Project, values: Env): void {
  const bytes = envBytes(project);
  // Reading passes over a comment in another encoding, but writing would damage it.
  if (!isUtf8(bytes)) throw notUtf8();
  let text = new TextDecoder().decode(bytes);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  for (const [key, value] of Object.entries(values)) {
    const line = assignment(key, value);
    const existing = new RegExp(`^[ \\t]*(?:export[ \\t]+)?${key}[ \\t]*=.*`, 'gm');
    if (existing.test(text)) text = text.replace(existing, () => line);
    else text += `${text === '' || text.endsWith('\n') ? '' : newline}${line}${newline}`;
  }
  replaceFile(join(project.root, ENV_FILE), text, 0o600);
}

/** The environment of the project's own programs. Its file wins, so that they and we use the same database. */
export function appEnvironment(project: Project): NodeJS.ProcessEnv {
  const env = readEnv(project);
  // The seeder and the API each compile 5,000 files as they start. Node 22 and later can keep the result.
  const NODE_COMPILE_CACHE = statePath(project, 'compiled');
  return { NODE_COMPILE_CACHE, ...childEnvironment(), NO_COLOR: '1', ...env, PORT: String(apiPort(env)) };
}

export function apiPort(env: Env): number {
  const port = Number(env.PORT || 3000);
  if (Number.isInteger(port) && port > 0 && port < 65536) return port;
  throw new InputError(`PORT in ${ENV_FILE} is "${env.PORT}". Set it to a number from 1 to 65535.`);
}

/** SolidX also runs on MySQL and SQL Server, and solidctl's projects say which only in their code. */
export function usesPostgres(project: Project): boolean {
  const file = join(project.apiDir, 'src', 'app-default-database.module.ts');
  return (
    !existsSync(file) || !/^\s*type:\s*['"](mysql|mariadb|mssql|oracle)/m.test(readFileSync(file, 'utf8'))
  );
}

/** True if the tables follow the entities at each start, as they do in a project that has no settings yet. */
export function synchronizes(project: Project): boolean {
  const stated = readEnv(project).DEFAULT_DATABASE_SYNCHRONIZE;
  return stated ? stated.toLowerCase() === 'true' : !readEnvFile(project).DEFAULT_DATABASE_HOST;
}

/** Node's arguments that stop the app before it erases a column that holds values. */
export function keepingValues(project: Project): string[] {
  return usesPostgres(project)
    ? ['--require', packagePath('templates', 'host', 'solid-api', 'keep-values.cjs')]
    : [];
}

function envBytes(project: Project): Buffer {
  const file = join(project.root, ENV_FILE);
  const bytes = existsSync(file) ? readBytes(file, 1, 'Keep only settings in it.') : Buffer.alloc(0);
  // UTF-16, which PowerShell's > writes, would read as a file with no settings.
  if (bytes.includes(0)) throw notUtf8();
  return bytes;
}

function notUtf8(): InputError {
  return new InputError(`${ENV_FILE} is not UTF-8 text. Save it as UTF-8 and try again.`);
}

function assignment(key: string, value: string): string {
  const quotes = /^[\w.,:/@*-]*$/.test(value) ? [''] : ["'", '"', '`'];
  const line = quotes
    .filter((quote) => quote === '' || !value.includes(quote))
    .map((quote) => `${key}=${quote}${value}${quote}`)
    .find((candidate) => !/[\r\n]/.test(candidate) && parseDotenv(candidate)[key] === value);
  if (line) return line;
  throw new InputError(
    `The value of ${key} cannot be written in ${ENV_FILE}. Use one with no quotes or line breaks.`,
  );
}
