import { readFileSync, statSync } from 'node:fs';
import { InputError, messageOf } from '../runtime/errors.js';

export const LARGEST_FILE = 1024 * 1024;

/** A settings or `.env` file's text, or undefined where there is no such file. */
export function readConfigFile(file: string): string | undefined {
  try {
    // A folder named .env is usually a Python environment.
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    if (stats.size > LARGEST_FILE) throw new Error('it is over 1 MB');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new InputError(
      `${file} cannot be read: ${messageOf(error)}. It must be a small text file, saved as UTF-8.`,
    );
  }
}
