import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseDotenv } from '../config/dotenv.js';
import { holdsSecrets, passwordsIn, withholdVariables } from '../config/secrets.js';
import { knownSecrets, type Mask } from '../runtime/known-secrets.js';
import type { Secrets } from '../runtime/secrets.js';
import { masksOf } from '../solidx/secrets.js';

const ENV_FOLDERS = ['.', 'solid-api', 'solid-ui'];
/** Armature takes no settings from a larger file, and masks the secrets in this much of one. */
const MOST_BYTES = 1024 * 1024;

/** Armature's own secrets, and those in the `.env` files of a folder as they are now. */
export function createSecrets(
  own: readonly string[],
  keyOf: () => Buffer | string,
): (folder: string) => Secrets {
  const byFolder = new Map<string, { watched: string[]; stamp: string; secrets: Secrets }>();
  return (folder) => {
    const known = byFolder.get(folder);
    if (known && known.stamp === stampOf(known.watched)) return known.secrets;
    const folders = ENV_FOLDERS.map((name) => join(folder, name));
    const files = folders.flatMap(envFilesIn);
    const watched = [...folders, ...files];
    const stamp = stampOf(watched);
    const secrets = knownSecrets([...masksOf({}, own), ...files.flatMap(masksInFile)], keyOf);
    byFolder.set(folder, { watched, stamp, secrets });
    return secrets;
  };
}

/** solidctl starts Armature with all of `solid-api/.env` in its environment, and a DATABASE_URL made from that. */
export function withholdProjectSecrets(folder: string, env: NodeJS.ProcessEnv): void {
  const finds = new Set(masksInFile(join(folder, 'solid-api/.env')).map(([find]) => find));
  // Whole values only: PATH may well hold a word that is also a password.
  const isSecret = (name: string, value = ''): boolean =>
    [value, `${name}=${value}`, ...passwordsIn(value).flatMap((each) => [each, `:${each}@`])].some((each) =>
      finds.has(each),
    );
  withholdVariables(
    env,
    Object.keys(env).filter((name) => isSecret(name, env[name])),
  );
}

function envFilesIn(folder: string): string[] {
  return orNone(() => readdirSync(folder))
    .filter(holdsSecrets)
    .map((name) => join(folder, name));
}

function masksInFile(file: string): Mask[] {
  return orNone(() => (statSync(file).isFile() ? masksOf(parseDotenv(startOf(file))) : []));
}

function startOf(file: string): string {
  const bytes = Buffer.allocUnsafe(MOST_BYTES);
  const handle = openSync(file, 'r');
  try {
    return new TextDecoder().decode(bytes.subarray(0, readSync(handle, bytes)));
  } finally {
    closeSync(handle);
  }
}

function stampOf(paths: string[]): string {
  const versionOf = (path: string): unknown[] => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return [stats?.mtimeMs, stats?.size];
  };
  return paths.map((path) => orNone(() => versionOf(path))).join();
}

/** What this process cannot read, no tool of it can print. */
function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}
