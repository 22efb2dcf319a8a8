import { existsSync, rmSync } from 'node:fs';
import type Database from 'better-sqlite3';
import type { ResponseCache } from '../runtime/context/cached-model.js';

const DAY_MS = 86_400_000;

// `upto` is the running total of bytes written, so that keeping to a size never takes a scan.
const MIGRATIONS = [
  `CREATE TABLE replies (upto INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, at INTEGER NOT NULL, body TEXT NOT NULL);
   CREATE INDEX replies_by_time ON replies (at);
   CREATE TABLE cleared (at INTEGER NOT NULL);
   INSERT INTO cleared VALUES (0);`,
];

export interface ResponseCacheFile extends ResponseCache {
  /** Leaves no text of any reply in the file. */
  clear(): Promise<void>;
  close(): Promise<void>;
}

/** Replies in a private SQLite file, which is opened on first use. Past `bytes`, the oldest go first. */
export function openResponseCache(file: string, { bytes = 20_000_000, days = 7 } = {}): ResponseCacheFile {
  let opened: Promise<Connection> | undefined;
  const connection = (): Promise<Connection> =>
    (opened ??= connect(file).catch((error) => {
      opened = undefined;
      throw error;
    }));
  const oldest = (): number => Date.now() - days * DAY_MS;

  return {
    get: async (key) => (await connection()).select.get(key, oldest()),
    async set(key, body, askedAt): Promise<void> {
      const size = Buffer.byteLength(key + body);
      if (size > bytes) return;
      const { db, insert, evict, expire } = await connection();
      db.transaction(() => {
        insert.run({ key, body, size, askedAt });
        evict.run(bytes);
        expire.run(oldest());
      }).immediate();
    },
    async clear(): Promise<void> {
      if (!existsSync(file)) return;
      const { db } = await connection();
      db.exec(`UPDATE cleared SET at = ${Date.now()}; DELETE FROM replies; VACUUM`);
      db.pragma('wal_checkpoint(TRUNCATE)');
    },
    async close(): Promise<void> {
      (await opened?.catch(() => undefined))?.db.close();
      opened = undefined;
    },
  };
}

interface Connection extends Record<'insert' | 'evict' | 'expire', Database.Statement<[unknown]>> {
  db: Database.Database;
  select: Database.Statement<[string, number], string>;
}

async function connect(file: string): Promise<Connection> {
  const db = await openOrReplace(file);
  db.pragma('secure_delete = ON');
  db.pragma('synchronous = NORMAL');
  return {
    db,
    select: db
      .prepare<[string, number], string>('SELECT body FROM replies WHERE key = ? AND at >= ?')
      .pluck(),
    insert: db.prepare(
      `REPLACE INTO replies SELECT coalesce((SELECT max(upto) FROM replies), 0) + @size, @key, @askedAt, @body
       FROM cleared WHERE at < @askedAt`,
    ),
    evict: db.prepare('DELETE FROM replies WHERE upto <= (SELECT max(upto) FROM replies) - ?'),
    expire: db.prepare('DELETE FROM replies WHERE at < ?'),
  };
}

async function openOrReplace(file: string): Promise<Database.Database> {
  const { isDamage, openDatabase } = await import('./sqlite-file.js');
  try {
    return openDatabase(file, MIGRATIONS);
  } catch (error) {
    if (!isDamage(error)) throw error;
    for (const ending of ['', '-wal', '-shm']) rmSync(file + ending, { force: true });
    return openDatabase(file, MIGRATIONS);
  }
}
