import { LRUCache } from 'lru-cache';
import type { JournalStore, SessionSummary } from '../../runtime/store.js';
import type { EventFrame, InboxEntry, SessionInfo } from '../protocol.js';
import { Narrator } from './narrator.js';
import type { OpenSessions } from './open-sessions.js';
import type { Runner } from './runner.js';

const MOST_REMEMBERED = 2000;
/** How many of a user's latest sessions are searched for waiting requests. */
const INBOX_SESSIONS = 2000;
/** A reader of a journal's end starts at most this many frames before what it wants. */
const FRAMES_TO_A_BOOKMARK = 500;

interface Reading {
  narrator: Narrator;
  /** Copies of it on its way, the oldest first. */
  bookmarks: Narrator[];
}

/** What the store says about sessions, in the protocol's words. */
export class History {
  /** So that only what is new in each journal is read. */
  private readonly readings = new LRUCache<string, Reading>({ max: MOST_REMEMBERED });

  constructor(
    private readonly store: JournalStore,
    private readonly runner: Runner,
    private readonly sessions: OpenSessions,
  ) {}

  /** One that has told the whole journal. It is shared, so tell it nothing. */
  async narrator(id: string): Promise<Narrator> {
    return (await this.read(id)).narrator;
  }

  /** One of the caller's own, that has told no frame after `seq`. */
  async narratorUpTo(id: string, seq = Number.POSITIVE_INFINITY): Promise<Narrator> {
    if (seq < FRAMES_TO_A_BOOKMARK) return new Narrator(id);
    const { narrator, bookmarks } = await this.read(id);
    return [...bookmarks, narrator].findLast(({ lastFrame }) => lastFrame <= seq)?.copy() ?? new Narrator(id);
  }

  /** With the number of the turn that each belongs to. */
  async frames(id: string, afterSeq: number): Promise<{ frame: EventFrame; turn: number }[]> {
    const narrator = await this.narratorUpTo(id, afterSeq);
    return (await this.store.read(id, narrator.lastEvent))
      .flatMap((event) => narrator.tell(event).map((frame) => ({ frame, turn: narrator.totals.turns })))
      .filter(({ frame }) => frame.seq > afterSeq);
  }

  async info(id: string): Promise<SessionInfo> {
    return this.describe(id, await this.store.summary(id));
  }

  /** Newest first, with the open ones that have had no message yet. */
  async list(
    owner: string,
    { limit, search }: { limit: number; search?: string | undefined },
  ): Promise<SessionInfo[]> {
    const stored = await this.runner.project.list(owner, limit, search);
    const open = search ? [] : this.sessions.idsOf(owner);
    const others = open.filter((id) => !stored.some((summary) => summary.id === id));
    const infos = await Promise.all([
      ...others.map((id) => this.info(id)),
      ...stored.map((summary) => this.describe(summary.id, summary)),
    ]);
    return infos.sort((a, b) => b.last_active_at - a.last_active_at).slice(0, limit);
  }

  /** The oldest first. */
  async inbox(owner: string): Promise<InboxEntry[]> {
    const waiting = (await this.runner.project.list(owner, INBOX_SESSIONS)).filter(
      ({ status }) => status === 'waiting',
    );
    const entries = await Promise.all(
      waiting.map(async ({ id, title }) =>
        (await this.narrator(id)).approvals.map((each) => ({
          ...each,
          session_id: id,
          session_preview: title,
        })),
      ),
    );
    return entries.flat().sort((a, b) => a.timestamp - b.timestamp);
  }

  private async read(id: string): Promise<Reading> {
    const reading = this.readings.get(id) ?? { narrator: new Narrator(id), bookmarks: [] };
    this.readings.set(id, reading);
    const { narrator, bookmarks } = reading;
    const { lastEvent, at } = narrator;
    const events = await this.store.read(id, Math.max(0, lastEvent - 1));
    // A journal that lost writes, or was deleted and imported, gives the same ids to other requests.
    if (lastEvent > 0 && events[0]?.at !== at) {
      this.readings.delete(id);
      return this.read(id);
    }
    for (const event of events) {
      narrator.tell(event);
      if (narrator.lastFrame >= (bookmarks.length + 1) * FRAMES_TO_A_BOOKMARK)
        bookmarks.push(narrator.copy());
    }
    return reading;
  }

  private async describe(id: string, summary: SessionSummary | undefined): Promise<SessionInfo> {
    const { totals, startedAt } = await this.narrator(id);
    const openedAt = this.sessions.openedAt(id);
    const mayRun = summary?.status === 'unfinished' && (await this.runner.isRunning(id));
    return {
      session_id: id,
      status: openedAt ? 'active' : 'completed',
      state: mayRun ? 'running' : (summary?.status ?? 'new'),
      preview: summary?.title ?? '',
      turn_count: totals.turns,
      total_cost: totals.cost,
      total_steps: totals.steps,
      created_at: (startedAt || openedAt || 0) / 1000,
      last_active_at: (summary?.updatedAt ?? openedAt ?? 0) / 1000,
    };
  }
}
