import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { RunOptions } from './platform/stage.js';

const RETRY_MS = 25;

/**
 * Runs `work` once no other process or call holds `path`. SQLite's lock is the operating system's, which Node does
 * not offer otherwise: it ends with its holder, so nobody waits for a writer that was killed, and it never lapses
 * under a holder that is busy or asleep, as proper-lockfile's does. Settings and downloads use that library all the
 * same, since they must work where SQLite's native module does not load, and leave no file behind.
 */
export async function withLock<T>(path: string, options: RunOptions, work: () => Promise<T>): Promise<T> {
  const mutex = new Database(lockFile(path), { timeout: 0 });
  try {
    for (let attempt = 0; !acquire(mutex); attempt++) {
      if (attempt === 0) options.onProgress?.('Waiting for another Armature that is working here');
      await sleep(RETRY_MS, undefined, { signal: options.signal });
    }
    options.signal?.throwIfAborted();
    return await work();
  } finally {
    mutex.close();
  }
}

export function lockFile(path: string): string {
  return `${path}.mutex`;
}

function acquire(mutex: Database.Database): boolean {
  try {
    mutex.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return true;
  } catch (error) {
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return false;
    throw error;
  }
}
