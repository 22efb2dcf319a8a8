import Database from 'better-sqlite3';
import type { StoredEvent } from '../runtime/events.js';
import { DamagedSessionError } from '../runtime/store.js';
import { outOfSequence } from './shared.js';

// A row is one append. Its key is its session's base plus its last sequence number, so a session's rows lie together
// with no index, and most appends change a single page.
const SPAN = 2 ** 32;
const LAST_SEQ = `(SELECT max(key) - base FROM batches WHERE key BETWEEN base AND base + ${SPAN - 1})`;

interface Journals {
  /** Gives a new session its range of keys. Its first append must follow in the same transaction. */
  begin(id: string): void;
  append(id: string, events: readonly StoredEvent[]): void;
  read(id: string, afterSeq: number): StoredEvent[];
  erase(id: string): void;
}

export function eventsIn(db: Database.Database): Journals {
  const insertSession = db.prepare(
    `INSERT OR IGNORE INTO sessions (id, base) VALUES (?, (SELECT coalesce(max(key) / ${SPAN} + 1, 0) * ${SPAN} FROM batches))`,
  );
  // A batch that does not follow the last becomes NULL, which the table refuses.
  const insertBatch = db.prepare(
    `INSERT INTO batches VALUES (
       (SELECT base + ? FROM sessions WHERE id = ?),
       (SELECT ? FROM sessions WHERE id = ? AND coalesce(${LAST_SEQ}, 0) = ?))`,
  );
  const selectLastSeq = db.prepare<[string], number>(`SELECT ${LAST_SEQ} FROM sessions WHERE id = ?`).pluck();
  const selectBatches = db
    .prepare<[string, number], string>(
      `SELECT events FROM sessions, batches WHERE id = ? AND key > base + ? AND key < base + ${SPAN} ORDER BY key`,
    )
    .pluck();

  return {
    begin: (id) => void insertSession.run(id),
    append(id, events) {
      if (!events[0]) return;
      const before = events[0].seq - 1;
      try {
        insertBatch.run(before + events.length, id, JSON.stringify(events), id, before);
      } catch (error) {
        const isRefused = error instanceof Database.SqliteError && error.code === 'SQLITE_CONSTRAINT_NOTNULL';
        throw isRefused ? outOfSequence(id, selectLastSeq.get(id) ?? 0) : error;
      }
    },
    read(id, afterSeq) {
      const events: StoredEvent[] = [];
      for (const batch of selectBatches.all(id, afterSeq)) {
        try {
          for (const event of JSON.parse(batch)) if (event.seq > afterSeq) events.push(event);
        } catch (error) {
          throw new DamagedSessionError(id, afterSeq + events.length + 1, error);
        }
      }
      return events;
    },
    erase(id) {
      db.prepare(
        `DELETE FROM batches WHERE key IN (
           SELECT key FROM sessions, batches WHERE id = ? AND key BETWEEN base AND base + ${SPAN - 1})`,
      ).run(id);
    },
  };
}
