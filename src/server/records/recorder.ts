import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { App } from '../../app/app.js';
import { DamagedSessionError, LOCAL_BLOB, SessionBusyError, StoreError } from '../../runtime/store.js';
import { describeFailure } from '../database.js';
import { Refusal } from '../http/refusal.js';
import type { Belonging } from '../sessions/belonging.js';
import { Narrator } from '../sessions/narrator.js';
import { type EventRow, rowOf } from './rows.js';
import type { AgentTables } from './tables.js';

/** Beside the journal: the last event known to be copied. It spares a start the database, and keeps purged rows purged. */
const CURSOR = `${LOCAL_BLOB}recorded/v1`;
const GATHERING_MS = 200;
const LONGEST_RETRY_MS = 15_000;
const ROWS_AT_ONCE = 200;
const SESSIONS_AT_START = 100_000;

/** Copies served sessions from their journals to PostgreSQL. No run waits for it, and an outage only delays it. */
export class Recorder {
  private readonly behind = new Set<string>();
  /** So that each event of a long session is read once. */
  private readonly narrators = new LRUCache<string, Narrator>({ max: 1000 });
  private readonly inTurn = pLimit(1);
  private copying: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private failures = 0;
  private isClosed = false;

  constructor(
    private readonly app: App,
    private readonly tables: AgentTables,
    private readonly tell: (text: string) => void,
  ) {}

  /** Takes up what an earlier server left uncopied. */
  async start(project: Belonging): Promise<void> {
    for (const { id } of await project.list({ limit: SESSIONS_AT_START })) this.note(id);
  }

  note(sessionId: string): void {
    this.behind.add(sessionId);
    this.schedule();
  }

  /** The rows go first, so that none is left with no journal to delete it by. */
  erase(sessionId: string): Promise<void> {
    return this.inTurn(async () => {
      await this.tables.erase(sessionId).catch((error) => {
        throw new Refusal(503, `The database is down (${describeFailure(error)}), so nothing was deleted.`);
      });
      await this.app.store.delete(sessionId);
      // Another server may have been copying meanwhile.
      await this.tables.erase(sessionId);
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    // A session that is being copied is not among those that are behind.
    await this.copying;
    await this.copyAll();
  }

  private schedule(): void {
    if (this.timer || this.isClosed || this.behind.size === 0) return;
    this.timer = setTimeout(
      async () => {
        this.copying = this.copyAll();
        await this.copying;
        this.timer = undefined;
        this.schedule();
      },
      Math.min(GATHERING_MS * 2 ** this.failures, LONGEST_RETRY_MS),
    );
  }

  private async copyAll(): Promise<void> {
    for (const id of [...this.behind]) {
      this.behind.delete(id);
      try {
        await this.inTurn(() => this.copy(id));
      } catch (error) {
        if (error instanceof DamagedSessionError) {
          this.tell(error.message);
          continue;
        }
        // It goes to the back, so a session that can never be copied holds up no other.
        this.behind.add(id);
        if (this.failures++ === 0) this.tell(troubleOf(error));
        return;
      }
    }
    if (this.failures > 0) this.tell('The database has every session again.');
    this.failures = 0;
  }

  private async copy(id: string): Promise<void> {
    const { store } = this.app;
    const cursor = Number((await store.getBlob(id, CURSOR)) ?? 0);
    const news = await store.read(id, cursor);
    const summary = news.length > 0 && (await store.summary(id));
    if (!summary) return;
    const position = await this.tables.position(id);
    const copied = Math.max(cursor, position.journalSeq);
    const kept = this.narrators.get(id);
    this.narrators.delete(id);
    const narrator = kept?.lastEvent === cursor ? kept : new Narrator(id);
    const events = narrator.lastEvent === cursor ? news : await store.read(id, 0);

    let { version } = position;
    const rows: EventRow[] = [];
    for (const event of events) {
      const frames = narrator.tell(event);
      if (event.seq > copied)
        rows.push(...frames.map((frame) => rowOf(frame, narrator.totals.turns, event.seq)));
      if (rows.length < (event === events.at(-1) ? 1 : ROWS_AT_ONCE)) continue;
      const next = await this.tables.append(version, summary, narrator, rows.splice(0));
      if (!next) return this.copy(id);
      version = next;
    }
    this.narrators.set(id, narrator);
    await store.putBlob(id, CURSOR, String(narrator.lastEvent));
    if (await store.summary(id)) return;
    // Another server deleted it meanwhile.
    await this.tables.erase(id);
    await store.delete(id);
  }
}

function troubleOf(error: unknown): string {
  return error instanceof StoreError || error instanceof SessionBusyError
    ? `The copy of sessions to the database waits for the session store. ${error.message}`
    : `Sessions are not reaching the database (${describeFailure(error)}). They will when it is back.`;
}
