import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../runtime/errors.js';

const SHORTEST_KEY = 16;

/**
 * Keys the references that stand for secrets in a store, so that its reader cannot test guesses against them.
 * Machines that share a store are `given` one key. Any other has its own, made when it is first asked for.
 */
export function sealKey(home: string, given: string | undefined): () => Buffer | string {
  if (given && given.length < SHORTEST_KEY)
    throw new InputError(`ARMATURE_SEAL_KEY must be ${SHORTEST_KEY} characters or more, chosen at random.`);
  let key: Buffer | string | undefined = given || undefined;
  return () => (key ??= keyIn(home));
}

function keyIn(home: string): Buffer {
  const file = join(home, 'seal.key');
  if (existsSync(file)) return readFileSync(file);
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    writeFileSync(draft, randomBytes(32), { mode: 0o600 });
    // Unlike a rename, a link never replaces the key that another process has just made.
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file))
      throw new Error(`${file} cannot be made: ${messageOf(error)}. Set ARMATURE_SEAL_KEY in its place.`);
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
  return readFileSync(file);
}
