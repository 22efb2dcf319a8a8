import { readFileSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import type { Document } from 'yaml';
import { InputError } from '../runtime/errors.js';
import { parseSettings, requireValid } from './check.js';
import { parseDotenv } from './dotenv.js';
import { LARGEST_FILE, readConfigFile } from './files.js';
import { packagePath } from './paths.js';
import { replaceFile } from './replace-file.js';
import { editYaml } from './yaml-edit.js';

// Long enough to outlast the lock of a writer that died, which goes stale after ten seconds.
const LOCK_RETRIES = { retries: 300, minTimeout: 10, maxTimeout: 100, randomize: true };

/** Writes the commented defaults, unless the file exists. Gives the file's text. */
export function ensureSettingsFile(file: string): Promise<string> {
  return rewrite(file, (text) => text ?? defaultText());
}

/**
 * Changes some values and leaves every other line as it is. Neither an invalid file nor an invalid
 * result is written. `env` is for checking variable references, which stay references.
 */
export function updateSettings(
  file: string,
  change: (document: Document) => void,
  env: NodeJS.ProcessEnv = process.env,
): Promise<string> {
  return rewrite(file, (text = defaultText()) => valid(file, editYaml(valid(file, text, env), change), env));
}

/** Saves an editor's text, if it is valid and the file still holds the text that the editor opened. */
export function saveSettingsText(
  file: string,
  text: string,
  expectedPrevious: string | undefined,
  env: NodeJS.ProcessEnv = process.env,
): Promise<string> {
  return rewrite(file, (current) => {
    if (current === expectedPrevious || current === text) return valid(file, text, env);
    throw new InputError(`${file} has changed since it was opened, so it was not saved. Open it again.`);
  });
}

/** Sets one variable in a `.env` file, which is left for its owner alone to read. */
export async function saveVariable(file: string, name: string, value: string): Promise<void> {
  const line = [value, `'${value}'`]
    .map((written) => `${name}=${written}`)
    .find((each) => parseDotenv(each)[name] === value);
  if (!line)
    throw new InputError(`The value for ${name} cannot be written in ${file}. Set it in your shell.`);
  const earlier = new RegExp(`^[ \\t]*(export +)?${name}[ \\t]*=.*(\\r?\\n)?`, 'gm');
  await rewrite(file, (text = '') => `${text.replace(earlier, '').replace(/[^\n]$/, '$&\n')}${line}\n`, true);
}

async function rewrite(
  file: string,
  next: (text: string | undefined) => string,
  isPrivate = false,
): Promise<string> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const release = await lock(file, { realpath: false, retries: LOCK_RETRIES }).catch((error) => {
    throw error.code === 'ELOCKED'
      ? new Error(`${file} was not saved: another process is writing it. Try again.`)
      : error;
  });
  try {
    const current = readConfigFile(file);
    const text = next(current);
    if (Buffer.byteLength(text) > LARGEST_FILE)
      throw new InputError(`${file} was not saved: over 1 MB, it could not be read again. Shorten it.`);
    // A new file may come to hold keys. An existing one keeps its mode.
    if (text !== current)
      replaceFile(file, text, isPrivate || current === undefined ? 0o600 : statSync(file).mode);
    return text;
  } finally {
    await release();
  }
}

function valid(file: string, text: string, env: NodeJS.ProcessEnv): string {
  requireValid(file, parseSettings(text, env, []));
  return text;
}

function defaultText(): string {
  return readFileSync(packagePath('settings', 'default.yaml'), 'utf8');
}
