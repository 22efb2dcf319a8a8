import type Database from 'better-sqlite3';
import { InputError, messageOf } from '../runtime/errors.js';
import { openDatabase } from '../stores/sqlite-file.js';

const MAPPED_BYTES = 1024 ** 3;

// The vectors are in a plain table, which can be read and emptied where sqlite-vec does not load.
const MIGRATIONS = [
  `CREATE TABLE entries (
     id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, type TEXT NOT NULL, scope TEXT NOT NULL,
     created_at INTEGER NOT NULL, source TEXT, digest BLOB NOT NULL
   );
   CREATE INDEX entries_by_digest ON entries (digest, created_at);
   CREATE INDEX entries_by_time ON entries (scope, created_at);
   CREATE INDEX profile_entries ON entries (scope) WHERE type = 'profile';
   CREATE VIRTUAL TABLE words USING fts5 (
     text, content = entries, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
   );
   CREATE TABLE vectors (id INTEGER PRIMARY KEY, scope TEXT NOT NULL, signs BLOB NOT NULL, vector BLOB NOT NULL);
   CREATE INDEX vectors_by_sign ON vectors (scope, signs);
   CREATE TABLE model (only INTEGER PRIMARY KEY CHECK (only = 1), id TEXT NOT NULL, dimensions INTEGER NOT NULL);
   CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
     INSERT INTO words (words, rowid, text) VALUES ('delete', old.id, old.text);
     DELETE FROM vectors WHERE id = old.id;
   END;`,
];

export function openMemoryDatabase(file: string): Database.Database {
  try {
    const db = openDatabase(file, MIGRATIONS);
    db.pragma('secure_delete = ON');
    db.pragma(`mmap_size = ${MAPPED_BYTES}`);
    return db;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new Error(
      `${file} cannot be opened: ${messageOf(error)}. Check that it is writable and whole, or move it away to start afresh.`,
      { cause: error },
    );
  }
}

/** Gives the reason if it does not load. */
export async function loadVectorExtension(db: Database.Database): Promise<string | undefined> {
  try {
    (await import('sqlite-vec')).load(db);
    return undefined;
  } catch (error) {
    return `sqlite-vec did not load: ${messageOf(error).split('\n')[0]}`;
  }
}
