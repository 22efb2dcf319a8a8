import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { newerFormat } from './shared.js';

export function isDamage(error: unknown): boolean {
  return error instanceof Database.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);
}

/** Migration N takes the database from version N to N + 1. */
export function openDatabase(file: string, migrations: readonly string[]): Database.Database {
  // Conversations are private, and SQLite gives its side files the mode of this one.
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  closeSync(openSync(file, 'a', 0o600));
  const db = new Database(file);
  try {
    prepare(db, migrations);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

function prepare(db: Database.Database, migrations: readonly string[]): void {
  db.pragma('journal_mode = WAL');
  // An event that was acknowledged, such as a tool's start, must outlast a power cut too.
  db.pragma('synchronous = FULL');
  const version = (): number => db.pragma('user_version', { simple: true }) as number;
  if (version() > migrations.length) throw newerFormat(db.name);
  if (version() < migrations.length) {
    db.transaction(() => {
      for (const migration of migrations.slice(version())) db.exec(migration);
      db.pragma(`user_version = ${migrations.length}`);
    }).immediate();
  }
}
