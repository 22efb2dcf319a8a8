import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { packagePath } from '../../config/paths.js';
import { replaceFile } from '../../config/replace-file.js';
import type { Installation } from './installation.js';
import { startSandbox } from './sandbox.js';

const MEMORY_MIB = 512;
const STALE_MS = 7 * 24 * 60 * 60 * 1000;

/** Where the memory of a freshly started Python is kept. The name changes with Pyodide and with our part of it. */
export function snapshotPath({ pyodide }: Installation, cache: string): string {
  const version = createHash('sha256')
    .update(readFileSync(join(pyodide, 'package.json')))
    .update(readFileSync(packagePath('dist', 'python.worker.js')))
    .digest('hex');
  return join(cache, 'snapshots', `${version.slice(0, 16)}.bin`);
}

/** A process of its own makes it, so nothing that a session ran can be in it. */
export async function makeSnapshot(
  installation: Installation,
  path: string,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  const { child, ended } = startSandbox(installation, MEMORY_MIB);
  const stop = (): unknown => child.kill('SIGKILL');
  signal.addEventListener('abort', stop);
  const [bytes, { status, complaint }] = await Promise.all([buffer(child.stdout), ended]);
  signal.removeEventListener('abort', stop);
  signal.throwIfAborted();
  if (status !== 0) throw new Error(`Python could not be started. ${complaint}`);
  replaceFile(path, bytes);
  await removeStale(dirname(path), basename(path));
}

/** Recent ones stay, since another version of Armature may share the cache. */
async function removeStale(folder: string, current: string): Promise<void> {
  const others = (await readdir(folder)).filter((name) => name !== current).map((name) => join(folder, name));
  await Promise.allSettled(
    others.map(async (path) => Date.now() - (await stat(path)).mtimeMs > STALE_MS && rm(path)),
  );
}
