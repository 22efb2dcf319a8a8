import Database from 'better-sqlite3';
import type { StoredEvent } from '../runtime/events.js';
import type { JournalStore, SessionSummary } from '../runtime/store.js';
import { held, refuseIfHeld } from './local-claims.js';
import { type ProcessId, thisProcess } from './process-id.js';
import { decodeEvent, encodeEvent, mustOutlastPowerCut, outOfSequence, storeFailure } from './shared.js';
import { openDatabase } from './sqlite-file.js';

// Events keep their rowid: without one, each row of over a kilobyte would take a page to itself.
const MIGRATIONS = [
  `CREATE TABLE sessions (
     id TEXT PRIMARY KEY, title TEXT NOT NULL, folder TEXT NOT NULL, owner TEXT, is_conversation INTEGER NOT NULL,
     status TEXT NOT NULL, updated_at INTEGER NOT NULL
   ) WITHOUT ROWID;
   CREATE INDEX sessions_by_time ON sessions (updated_at);
   CREATE TABLE events (session_id TEXT NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (session_id, seq));
   CREATE TABLE blobs (session_id TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (session_id, key));
   CREATE TABLE claims (session_id TEXT PRIMARY KEY, pid INTEGER NOT NULL, booted_at INTEGER NOT NULL) WITHOUT ROWID;`,
];

const SUMMARIES =
  'SELECT id, title, folder, owner, is_conversation AS isConversation, status, updated_at AS updatedAt FROM sessions';

const AFTER_DAMAGE =
  'Save the sessions that are whole with "armature sessions export --all -o FILE", move the damaged file away, and import them.';

type SummaryRow = Omit<SessionSummary, 'owner' | 'isConversation'> & {
  owner: string | null;
  isConversation: number;
};

export function openSqliteStore(file: string): JournalStore {
  let db: Database.Database | undefined;
  const explained = <T>(action: () => T): T => {
    try {
      return action();
    } catch (error) {
      if (!db?.readonly && !isDamage(error)) {
        throw storeFailure(error, file, 'Check that its disk has room and that the file is writable.');
      }
      throw storeFailure(error, file, AFTER_DAMAGE, 'the file is damaged');
    }
  };
  return explained(() => {
    db = openOrSalvage(file);
    return storeOver(db, file, explained);
  });
}

function isDamage(error: unknown): boolean {
  return error instanceof Database.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);
}

function openOrSalvage(file: string): Database.Database {
  try {
    return openDatabase(file, MIGRATIONS);
  } catch (error) {
    if (!isDamage(error)) throw error;
    // SQLite refuses the whole of a file that has lost its end, unless it is told this.
    const db = new Database(file, { readonly: true }).unsafeMode();
    db.pragma('writable_schema = ON');
    return db;
  }
}

function storeOver(db: Database.Database, file: string, explained: <T>(action: () => T) => T): JournalStore {
  // Always on, since a rewritten row would otherwise leave a copy that no later delete finds.
  db.exec('PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL');
  const synced = (write: () => void): void => {
    db.exec('PRAGMA synchronous = FULL');
    try {
      write();
    } finally {
      db.exec('PRAGMA synchronous = NORMAL');
    }
  };

  const insertEvent = db.prepare('INSERT INTO events VALUES (?, ?, ?)');
  const selectLastSeq = db
    .prepare<[string], number | null>('SELECT max(seq) FROM events WHERE session_id = ?')
    .pluck();
  const selectEvents = db
    .prepare<[string, number], [number, string]>(
      'SELECT seq, body FROM events WHERE session_id = ? AND seq > ? ORDER BY seq',
    )
    .raw();
  const saveSummary = db.prepare(
    'REPLACE INTO sessions VALUES (@id, @title, @folder, @owner, @isConversation, @status, @updatedAt)',
  );
  const selectSummary = db.prepare<[string], SummaryRow>(`${SUMMARIES} WHERE id = ?`);
  const selectSummaries = db.prepare<object, SummaryRow>(
    `${SUMMARIES} WHERE substr(id, 1, length(@idPrefix)) = @idPrefix AND folder = coalesce(@folder, folder)
     AND owner IS coalesce(@owner, owner) AND (NOT @resumable OR is_conversation OR status = 'waiting')
     ORDER BY updated_at DESC LIMIT @limit`,
  );
  const saveBlob = db.prepare('REPLACE INTO blobs VALUES (?, ?, ?)');
  const selectBlob = db
    .prepare<[string, string], string>('SELECT body FROM blobs WHERE session_id = ? AND key = ?')
    .pluck();
  const selectBlobKeys = db.prepare<[string], string>('SELECT key FROM blobs WHERE session_id = ?').pluck();
  const selectClaim = db.prepare<[string], ProcessId>(
    'SELECT pid, booted_at AS bootedAt FROM claims WHERE session_id = ?',
  );
  const saveClaim = db.prepare('REPLACE INTO claims VALUES (?, @pid, @bootedAt)');
  const deleteClaim = db.prepare('DELETE FROM claims WHERE session_id = ?');

  const append = db.transaction((id: string, events: readonly StoredEvent[], summary?: SessionSummary) => {
    const lastSeq = selectLastSeq.get(id) ?? 0;
    if (events[0] && events[0].seq !== lastSeq + 1) throw outOfSequence(id, lastSeq);
    for (const event of events) insertEvent.run(id, event.seq, encodeEvent(event));
    if (summary) saveSummary.run({ owner: null, ...summary, isConversation: Number(summary.isConversation) });
  });
  const claim = db.transaction((id: string) => {
    refuseIfHeld(id, file + id, selectClaim.get(id));
    saveClaim.run(id, thisProcess());
  });
  const erase = db.transaction((id: string) => {
    refuseIfHeld(id, file + id, selectClaim.get(id));
    db.prepare('DELETE FROM sessions WHERE id = ?').run(id);
    for (const table of ['events', 'blobs', 'claims'])
      db.prepare(`DELETE FROM ${table} WHERE session_id = ?`).run(id);
  });

  return {
    async append(id, events, summary) {
      const write = (): void => append.immediate(id, events, summary);
      explained(events.some(mustOutlastPowerCut) ? () => synced(write) : write);
    },
    read: async (id, afterSeq) =>
      explained(() => selectEvents.all(id, afterSeq).map(([seq, body]) => decodeEvent(id, seq, body))),
    summary: async (id) => explained(() => selectSummary.all(id).map(summaryOf)[0]),
    list: async ({ idPrefix = '', folder = null, owner = null, resumable = false, limit }) =>
      explained(() =>
        selectSummaries.all({ idPrefix, folder, owner, resumable: Number(resumable), limit }).map(summaryOf),
      ),
    putBlob: async (id, key, text) => void explained(() => saveBlob.run(id, key, text)),
    getBlob: async (id, key) => explained(() => selectBlob.get(id, key)),
    blobKeys: async (id) => explained(() => selectBlobKeys.all(id)),
    async claim(id) {
      explained(() => claim.immediate(id));
      held.add(file + id);
      return async () => {
        held.delete(file + id);
        explained(() => deleteClaim.run(id));
      };
    },
    delete: async (id) =>
      explained(() => {
        synced(() => erase.immediate(id));
        // The log still holds the pages as they were.
        db.pragma('wal_checkpoint(TRUNCATE)');
      }),
    close: async () => void db.close(),
  };
}

function summaryOf({ owner, ...row }: SummaryRow): SessionSummary {
  return { ...row, ...(owner !== null && { owner }), isConversation: row.isConversation === 1 };
}
