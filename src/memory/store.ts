import { hash } from 'node:crypto';
import type Database from 'better-sqlite3';
import { checkedText, type Entry, EVERYWHERE, type NewEntry } from './entry.js';

const ENTRY_COLUMNS = 'id, text, type, scope, created_at AS createdAt, source';
/** A list is bound as one JSON parameter, so that a statement has one form for any length. */
export const LIST = '(SELECT value FROM json_each(?))';

export interface Saved {
  id: number;
  /** False for a repeat, whose id is that of the entry that was there. */
  isNew: boolean;
}

/** The entries and their keyword index. */
export class Store {
  constructor(private readonly db: Database.Database) {}

  /** All or nothing. The same words at another stated time are another event; otherwise they are a repeat. */
  add(entries: readonly NewEntry[]): Saved[] {
    const find = this.repeatFinder();
    const insert = this.db.prepare(
      'INSERT INTO entries (text, type, scope, created_at, source, digest) VALUES (?, ?, ?, ?, ?, ?)',
    );
    // Not by a trigger, under which FTS5 writes a segment for every row.
    const index = this.db.prepare(
      'INSERT INTO words (rowid, text) SELECT id, text FROM entries WHERE id >= ?',
    );
    const now = Date.now();
    const save = (entry: NewEntry): Saved => {
      const { type = 'semantic', scope = EVERYWHERE, createdAt, source = null } = entry;
      const text = checkedText(entry.text);
      const digest = digestOf(text);
      const known = find(digest, entry);
      if (known !== undefined) return { id: known, isNew: false };
      const { lastInsertRowid } = insert.run(text, type, scope, createdAt ?? now, source, digest);
      return { id: Number(lastInsertRowid), isNew: true };
    };
    return this.db
      .transaction(() => {
        const saved = entries.map(save);
        const first = saved.find(({ isNew }) => isNew);
        if (first) index.run(first.id);
        return saved;
      })
      .immediate();
  }

  has(entry: NewEntry): boolean {
    return this.repeatFinder()(digestOf(entry.text), entry) !== undefined;
  }

  /** Newest first. With no scopes, those of every project. */
  list(scopes: readonly string[] | undefined, limit = -1): Entry[] {
    const where = scopes ? `WHERE scope IN ${LIST}` : '';
    return this.db
      .prepare<unknown[], Entry>(`SELECT ${ENTRY_COLUMNS} FROM entries ${where} ORDER BY id DESC LIMIT ?`)
      .all(...(scopes ? [JSON.stringify(scopes)] : []), limit);
  }

  /** The newest of type `profile`. */
  profile(scopes: readonly string[], limit: number): Entry[] {
    return this.db
      .prepare<[string, number], Entry>(
        `SELECT ${ENTRY_COLUMNS} FROM entries WHERE type = 'profile' AND scope IN ${LIST} ORDER BY id DESC LIMIT ?`,
      )
      .all(JSON.stringify(scopes), limit);
  }

  get(ids: readonly number[]): Entry[] {
    return this.db
      .prepare<[string], Entry>(`SELECT ${ENTRY_COLUMNS} FROM entries WHERE id IN ${LIST}`)
      .all(JSON.stringify(ids));
  }

  count(scopes: readonly string[]): number {
    const select = this.db.prepare(`SELECT count(*) FROM entries WHERE scope IN ${LIST}`);
    return select.pluck().get(JSON.stringify(scopes)) as number;
  }

  isEmpty(scopes: readonly string[]): boolean {
    return !this.db.prepare(`SELECT 1 FROM entries WHERE scope IN ${LIST}`).get(JSON.stringify(scopes));
  }

  /** The ids of a scope's entries, by their source. */
  sources(scope: string): Map<string, number[]> {
    const rows = this.db
      .prepare<[string], [string, string]>(
        'SELECT source, json_group_array(id) FROM entries WHERE scope = ? GROUP BY source',
      )
      .raw()
      .all(scope);
    return new Map(rows.map(([source, ids]) => [source, JSON.parse(ids)]));
  }

  remove(ids: readonly number[]): void {
    this.db.prepare(`DELETE FROM entries WHERE id IN ${LIST}`).run(JSON.stringify(ids));
  }

  /** Removes them, and what is left of them in the keyword index, in spare room on pages and in the log. */
  erase(ids: readonly number[]): void {
    const { db } = this;
    db.transaction(() => {
      this.remove(ids);
      db.exec("INSERT INTO words (words) VALUES ('optimize')");
    }).immediate();
    db.exec('VACUUM');
    if (db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0) {
      throw new Error(
        `They are forgotten, but another program is reading ${db.name}, and a copy stays in its log until that program closes it.`,
      );
    }
  }

  private repeatFinder(): (digest: Buffer, entry: NewEntry) => number | undefined {
    const select = this.db
      .prepare<unknown[], number>(
        `SELECT id FROM entries INDEXED BY entries_by_digest
         WHERE digest = ? AND created_at BETWEEN ? AND ? AND scope IN (?, ?)`,
      )
      .pluck();
    return (digest, { createdAt, scope = EVERYWHERE }) =>
      select.get(digest, createdAt ?? -Infinity, createdAt ?? Infinity, scope, EVERYWHERE);
  }
}

/** Case, spacing and the final stop make no new memory. Other marks can: C is not C#. */
function digestOf(text: string): Buffer {
  const plain = text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').replace(/[.!]$/, '');
  return hash('sha256', plain, 'buffer').subarray(0, 16);
}
