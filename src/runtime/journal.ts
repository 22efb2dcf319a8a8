import { InputError } from './errors.js';
import {
  JOURNAL_VERSION,
  type JournalEvent,
  type LiveEvent,
  type SessionEvent,
  type StoredEvent,
} from './events.js';
import { applyEvent, emptyState, isOneCall, type SessionState, waitingApprovals } from './state.js';
import { DamagedSessionError, type JournalStore, type SessionSummary } from './store.js';

/** `replayed` marks an event that was read from the store, and did not happen here and now. */
export type Listener = (event: SessionEvent, replayed?: boolean) => void;

export type DatedEvent = JournalEvent & { at: number };

const CHANGES_SUMMARY = new Set<JournalEvent['type']>([
  'folder_changed',
  'turn_started',
  'turn_finished',
  'approval_requested',
  'approval_answered',
]);

/** One session's events: stores them, keeps the state that follows from them, and tells listeners. */
export class Journal {
  state: SessionState;
  private seq = 0;
  private announcedSeq = 0;
  private isConversation = false;
  private isHalted = false;
  private lastRead: Promise<unknown> = Promise.resolve();
  /** Live events wait here too, so that listeners hear all in order. */
  private unwritten: SessionEvent[] = [];
  /** The latest batch on its way to the store. Live events wait behind it too. */
  private unannounced: SessionEvent[] | undefined;
  private flushTimer: NodeJS.Immediate | undefined;
  private lastWrite: Promise<void> = Promise.resolve();
  private readonly listeners = new Set<Listener>();

  constructor(
    readonly sessionId: string,
    private readonly store: JournalStore,
    folder: string,
    public owner: string | undefined = undefined,
  ) {
    this.state = emptyState(folder);
  }

  get isEmpty(): boolean {
    return this.seq === 0;
  }

  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Reads what is in the store and not yet here: everything at first, later what another process added. */
  catchUp(): Promise<void> {
    const read = this.lastRead.then(() => this.readOn());
    this.lastRead = Promise.allSettled([read]);
    return read;
  }

  /**
   * The state changes at once, so that runs side by side never decide on stale facts.
   * Writes keep their order, and after one fails so do all that follow, so nothing acts on an unstored event.
   * Each event becomes the journal's own, and is dated in place: do not append one object twice.
   */
  append(...events: JournalEvent[]): Promise<void> {
    const at = Date.now();
    for (const event of events) this.take(event, at);
    return this.flush();
  }

  /** For events that happened elsewhere, and keep their times. */
  appendDated(events: readonly DatedEvent[]): Promise<void> {
    for (const event of events) this.take(event, event.at);
    return this.flush();
  }

  /**
   * For an event that another is about to follow, which spares the store a transaction. It is written with that one,
   * or as soon as the process waits for anything. Nothing may act on it before an append or a flush has ended.
   */
  appendSoon(...events: JournalEvent[]): void {
    const at = Date.now();
    for (const event of events) this.take(event, at);
    this.flushTimer ??= setImmediate(() => {
      this.flushTimer = undefined;
      // The next write fails too, and tells of it.
      this.flush().catch(() => {});
    });
  }

  /** Settles when all that was appended is stored. */
  flush(): Promise<void> {
    if (this.unwritten.length > 0) this.lastWrite = this.write();
    return this.lastWrite;
  }

  /** What was appended is still stored, and every later append fails. */
  halt(): void {
    this.flush().catch(() => {});
    this.isHalted = true;
  }

  emit(event: LiveEvent): void {
    if (this.listeners.size === 0) return;
    const dated = Object.assign({}, event, { sessionId: this.sessionId, at: Date.now() });
    const queue = this.unwritten.length > 0 ? this.unwritten : this.unannounced;
    if (queue) queue.push(dated);
    else this.announce(dated);
  }

  /** It fails as an append does: a call whose output could not be stored must not pass for one that failed. */
  putBlob(key: string, text: string): Promise<void> {
    this.lastWrite = this.lastWrite.then(() => this.store.putBlob(this.sessionId, key, text));
    return this.lastWrite;
  }

  getBlob(key: string): Promise<string | undefined> {
    return this.store.getBlob(this.sessionId, key);
  }

  // The event itself is dated, since copying objects of so many shapes is slow.
  private take(event: JournalEvent, at: number): void {
    this.apply(event);
    const stored = event as StoredEvent;
    stored.at = at;
    stored.sessionId = this.sessionId;
    stored.seq = ++this.seq;
    this.unwritten.push(stored);
  }

  private async write(): Promise<void> {
    const { unwritten: events, isHalted } = this;
    this.unwritten = [];
    this.unannounced = events;
    const stored = events.filter((event) => 'seq' in event);
    const changesSummary = stored.some(({ type }) => CHANGES_SUMMARY.has(type));
    const summary = changesSummary ? this.summary(stored.at(-1)?.at ?? 0) : undefined;
    if (summary) {
      // In a program that runs turn after turn without a wait, the timers would keep every session in memory.
      clearImmediate(this.flushTimer);
      this.flushTimer = undefined;
    }
    await this.lastWrite;
    if (isHalted) throw new Error(`Session ${this.sessionId} was left to another process.`);
    await this.store.append(this.sessionId, stored, summary);
    for (const event of events) this.announce(event);
    if (this.unannounced === events) this.unannounced = undefined;
  }

  private async readOn(): Promise<void> {
    await this.flush().catch(() => {
      // A failed write left the state ahead of the store, so it is read afresh.
      this.state = emptyState(this.state.folder);
      this.seq = 0;
      this.unannounced = undefined;
      this.lastWrite = Promise.resolve();
    });
    for (const event of await this.store.read(this.sessionId, this.seq)) {
      if (event.seq <= this.seq) continue;
      if (event.type === 'session_started') this.admit(event);
      try {
        if (event.seq !== this.seq + 1) throw new Error('The event is missing.');
        this.apply(event);
      } catch (error) {
        throw new DamagedSessionError(this.sessionId, this.seq + 1, error);
      }
      this.seq = event.seq;
      if (event.seq > this.announcedSeq) this.announce(event, true);
    }
  }

  private admit({ version, owner }: { version: number; owner?: string }): void {
    if (version > JOURNAL_VERSION) {
      throw new InputError(`Session ${this.sessionId} was written by a newer Armature. Upgrade to open it.`);
    }
    if (this.owner !== undefined && this.owner !== owner) {
      throw new InputError(`The session id ${this.sessionId} is taken. Choose another.`);
    }
  }

  private apply(event: JournalEvent): void {
    applyEvent(this.state, event);
    if (event.type === 'session_started') this.owner = event.owner;
    if (event.type === 'turn_started' && !isOneCall(event.call)) this.isConversation = true;
  }

  private announce(event: SessionEvent, replayed = false): void {
    if ('seq' in event) this.announcedSeq = event.seq;
    for (const listener of this.listeners) listener(event, replayed);
  }

  private summary(updatedAt: number): SessionSummary {
    const { title, folder, turn, lastOutcome } = this.state;
    const open = waitingApprovals(this.state).length > 0 ? 'waiting' : 'unfinished';
    return {
      id: this.sessionId,
      title,
      folder,
      ...(this.owner !== undefined && { owner: this.owner }),
      isConversation: this.isConversation,
      status: turn ? open : (lastOutcome?.status ?? open),
      updatedAt,
    };
  }
}
