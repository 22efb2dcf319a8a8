import { randomUUID } from 'node:crypto';
import { InputError } from './errors.js';
import type { Outcome, StoredEvent } from './events.js';

/** Derived from the journal, so that sessions can be listed without reading theirs. */
export interface SessionSummary {
  id: string;
  title: string;
  folder: string;
  owner?: string;
  /** False while every turn was a command such as `apply`, which speaks to no model. */
  isConversation: boolean;
  /** `unfinished` is either running now or was cut short by a crash. */
  status: Outcome['status'] | 'waiting' | 'unfinished';
  updatedAt: number;
}

export interface SessionFilter {
  idPrefix?: string | undefined;
  folder?: string | undefined;
  owner?: string | undefined;
  status?: SessionSummary['status'] | undefined;
  /** Only conversations, and commands that wait for an answer. */
  resumable?: boolean | undefined;
  limit: number;
}

/** Starts the key of a blob that is about this copy of a session, and so stays out of forks and exports. */
export const LOCAL_BLOB = 'local/';

export interface JournalStore {
  /**
   * All or nothing. It fails unless the first event follows the last that is stored,
   * and once another process has taken over this one's claim.
   */
  append(sessionId: string, events: readonly StoredEvent[], summary?: SessionSummary): Promise<void>;
  read(sessionId: string, afterSeq: number): Promise<StoredEvent[]>;
  summary(sessionId: string): Promise<SessionSummary | undefined>;
  /** Newest first. */
  list(filter: SessionFilter): Promise<SessionSummary[]>;
  putBlob(sessionId: string, key: string, text: string): Promise<void>;
  getBlob(sessionId: string, key: string): Promise<string | undefined>;
  blobKeys(sessionId: string): Promise<string[]>;
  /**
   * Takes the sole right to act on a session and returns its release, or throws `SessionBusyError`.
   * A claim that can run out calls `onLost` when it finds that another process has taken over.
   */
  claim(sessionId: string, onLost?: () => void): Promise<() => Promise<void>>;
  /** Erases the events, the blobs and the summary, or throws `SessionBusyError`. */
  delete(sessionId: string): Promise<void>;
  /** What in the store's set-up could lose a session. */
  warnings?(): Promise<string[]>;
  close(): Promise<void>;
}

/** Another process, or another `Session` of this one, holds the session. Trying later may succeed. */
export class SessionBusyError extends InputError {
  override readonly name = 'SessionBusyError';

  constructor(
    readonly sessionId: string,
    holder = 'another process',
  ) {
    super(`Session ${sessionId} is at work in ${holder}. Wait for it, or stop it there.`);
  }
}

/** The store is out of reach, or full. Trying later may succeed. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
}

export class DamagedSessionError extends Error {
  override readonly name = 'DamagedSessionError';

  constructor(sessionId: string, seq: number, cause?: unknown) {
    super(
      `Session ${sessionId} is damaged at event ${seq}, so it cannot be opened. Restore the store from a backup, or delete this session.`,
      { cause },
    );
  }
}

export function newSessionId(): string {
  return randomUUID().slice(-12);
}

/** Ids become file names and parts of keys. */
export function isSessionId(id: string): boolean {
  return /^[a-z\d][\w-]{0,99}$/i.test(id);
}

export function checkedSessionId(id: string): string {
  if (isSessionId(id)) return id;
  throw new InputError(
    'A session id has up to 100 letters, digits, "-" and "_", and starts with a letter or a digit.',
  );
}

/** Takes an id or an unambiguous start of one. */
export async function findSession(store: JournalStore, id: string): Promise<SessionSummary> {
  const exact = isSessionId(id) && (await store.summary(id));
  if (exact) return exact;
  const [found, other] = isSessionId(id) ? await store.list({ idPrefix: id, limit: 2 }) : [];
  if (!found) throw new InputError(`There is no session "${id}". "armature sessions" lists them.`);
  if (other) throw new InputError(`More than one session starts with "${id}". Give more of its id.`);
  return found;
}
