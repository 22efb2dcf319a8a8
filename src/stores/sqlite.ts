import Database from 'better-sqlite3';
import type { StoredEvent } from '../runtime/events.js';
import type { JournalStore, SessionSummary } from '../runtime/store.js';
import { held, refuseIfHeld } from './local-claims.js';
import { type ProcessId, thisProcess } from './process-id.js';
import { mustOutlastPowerCut, storeFailure } from './shared.js';
import { eventsIn } from './sqlite-events.js';
import { isDamage, openDatabase } from './sqlite-file.js';
import { groupCommit } from './sqlite-group.js';

// A session's row is made by its first append, and is listed once an append has brought a summary.
const MIGRATIONS = [
  `CREATE TABLE sessions (
     id TEXT PRIMARY KEY, base INTEGER NOT NULL, title TEXT, folder TEXT, owner TEXT, is_conversation INTEGER,
     status TEXT, updated_at INTEGER
   ) WITHOUT ROWID;
   CREATE INDEX sessions_by_time ON sessions (updated_at) WHERE updated_at IS NOT NULL;
   CREATE TABLE batches (key INTEGER PRIMARY KEY, events TEXT NOT NULL);
   CREATE TABLE blobs (session_id TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (session_id, key));
   CREATE TABLE claims (session_id TEXT PRIMARY KEY, pid INTEGER NOT NULL, booted_at INTEGER NOT NULL) WITHOUT ROWID;`,
];

const SUMMARIES = `SELECT id, title, folder, owner, is_conversation AS isConversation, status, updated_at AS updatedAt
  FROM sessions WHERE updated_at IS NOT NULL`;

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
  const group = groupCommit(db, (write) => explained(() => synced(write)));

  const journals = eventsIn(db);
  const saveSummary = db.prepare(
    'UPDATE sessions SET title = ?, folder = ?, owner = ?, is_conversation = ?, status = ?, updated_at = ? WHERE id = ?',
  );
  const selectSummary = db.prepare<[string], SummaryRow>(`${SUMMARIES} AND id = ?`);
  const selectSummaries = db.prepare<object, SummaryRow>(
    `${SUMMARIES} AND substr(id, 1, length(@idPrefix)) = @idPrefix AND folder = coalesce(@folder, folder)
     AND owner IS coalesce(@owner, owner) AND status = coalesce(@status, status)
     AND (NOT @resumable OR is_conversation OR status = 'waiting')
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
  const claimIfFree = db.prepare('INSERT OR IGNORE INTO claims VALUES (?, @pid, @bootedAt)');
  const deleteClaim = db.prepare('DELETE FROM claims WHERE session_id = ?');

  const appendWith = db.transaction(
    (id: string, events: readonly StoredEvent[], summary?: SessionSummary) => {
      if (events[0]?.seq === 1) journals.begin(id);
      journals.append(id, events);
      if (!summary) return;
      const { title, folder, owner = null, isConversation, status, updatedAt } = summary;
      saveSummary.run(title, folder, owner, Number(isConversation), status, updatedAt, id);
    },
  );
  const claim = db.transaction((id: string) => {
    refuseIfHeld(id, file + id, selectClaim.get(id));
    saveClaim.run(id, thisProcess());
  });
  const erase = db.transaction((id: string) => {
    refuseIfHeld(id, file + id, selectClaim.get(id));
    journals.erase(id);
    db.prepare('DELETE FROM sessions WHERE id = ?').run(id);
    for (const table of ['blobs', 'claims']) db.prepare(`DELETE FROM ${table} WHERE session_id = ?`).run(id);
  });

  return {
    async append(id, events, summary) {
      // Most appends are one statement, which is a transaction by itself.
      const write = (): void =>
        summary || events[0]?.seq === 1
          ? appendWith.immediate(id, events, summary)
          : journals.append(id, events);
      if (!events.some(mustOutlastPowerCut)) explained(write);
      else if (held.size > 1) await group.join(write);
      else explained(() => synced(write));
    },
    read: async (id, afterSeq) => explained(() => journals.read(id, afterSeq)),
    summary: async (id) => explained(() => selectSummary.all(id).map(summaryOf)[0]),
    list: async ({ idPrefix = '', folder = null, owner = null, status = null, resumable = false, limit }) =>
      explained(() =>
        selectSummaries
          .all({ idPrefix, folder, owner, status, resumable: Number(resumable), limit })
          .map(summaryOf),
      ),
    putBlob: async (id, key, text) => void explained(() => saveBlob.run(id, key, text)),
    getBlob: async (id, key) => explained(() => selectBlob.get(id, key)),
    blobKeys: async (id) => explained(() => selectBlobKeys.all(id)),
    async claim(id) {
      explained(() => claimIfFree.run(id, thisProcess()).changes === 0 && claim.immediate(id));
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
    async close() {
      group.commit();
      db.close();
    },
  };
}

function summaryOf({ owner, ...row }: SummaryRow): SessionSummary {
  return { ...row, ...(owner !== null && { owner }), isConversation: row.isConversation === 1 };
}
