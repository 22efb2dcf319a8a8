import { randomBytes } from 'node:crypto';
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { holdsSecrets } from '../config/secrets.js';
import { knownSecrets, type Mask } from '../runtime/known-secrets.js';
import type { Secrets } from '../runtime/secrets.js';
import { masksOf } from '../solidx/secrets.js';

const ENV_FOLDERS = ['.', 'solid-api', 'solid-ui'];

/** Armature's own secrets, and those in the `.env` files of a folder as they are now. */
export function createSecrets(own: readonly string[], home: string): (folder: string) => Secrets {
  const byFolder = new Map<string, { watched: string[]; stamp: string; secrets: Secrets }>();
  let key: Buffer | undefined;
  const keyOf = (): Buffer => (key ??= sealKey(home));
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

function envFilesIn(folder: string): string[] {
  return orNone(() => readdirSync(folder))
    .filter(holdsSecrets)
    .map((name) => join(folder, name));
}

function masksInFile(file: string): Mask[] {
  return orNone(() =>
    statSync(file).isFile() ? masksOf(parse(new TextDecoder().decode(readFileSync(file)))) : [],
  );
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

/** Without it, whoever reads the store could test guesses against a reference. */
function sealKey(home: string): Buffer {
  const file = join(home, 'seal.key');
  if (!existsSync(file)) {
    const draft = `${file}.${process.pid}`;
    mkdirSync(home, { recursive: true, mode: 0o700 });
    writeFileSync(draft, randomBytes(32), { mode: 0o600 });
    try {
      // Unlike a rename, a link never replaces the key that another process has just made.
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(file);
}
