import { LRUCache } from 'lru-cache';
import type { StoredEvent } from '../../runtime/events.js';
import { DamagedSessionError, type JournalStore, type SessionSummary } from '../../runtime/store.js';
import type { EventFrame, InboxEntry, SessionInfo } from '../protocol.js';
import { Narrator } from './narrator.js';
import type { OpenSessions } from './open-sessions.js';
import type { Runner } from './runner.js';

const MOST_REMEMBERED = 2000;
const EVERY_SESSION = 2 ** 31 - 1;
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
    const reading = { narrator, bookmarks: [] };
    const isWhole = narrator.lastEvent === 0;
    const told: { frame: EventFrame; turn: number }[] = [];
    for (const event of await this.store.read(id, narrator.lastEvent)) {
      for (const frame of readOn(reading, event))
        if (frame.seq > afterSeq) told.push({ frame, turn: narrator.totals.turns });
    }
    if (isWhole) this.readings.set(id, reading);
    return told;
  }

  async info(id: string): Promise<SessionInfo> {
    return this.describe(id, await this.store.summary(id));
  }

  /** Newest first, with the open ones that have had no message yet. */
  async list(
    owner: string,
    { limit, search }: { limit: number; search?: string | undefined },
  ): Promise<SessionInfo[]> {
    const stored = await this.runner.project.list({ owner, limit, search });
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
    const waiting = await this.runner.project.list({ owner, status: 'waiting', limit: EVERY_SESSION });
    const entries = await Promise.all(
      waiting.map(async ({ id, title }) =>
        ((await this.unlessDamaged(id))?.approvals ?? []).map((each) => ({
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
    const { lastEvent, at } = reading.narrator;
    const events = await this.store.read(id, Math.max(0, lastEvent - 1));
    // A journal that lost writes, or was deleted and imported, gives the same ids to other requests.
    if (lastEvent > 0 && events[0]?.at !== at) {
      this.readings.delete(id);
      return this.read(id);
    }
    for (const event of events) readOn(reading, event);
    return reading;
  }

  /** One session must not take a list of many with it. */
  private unlessDamaged(id: string): Promise<Narrator | undefined> {
    return this.narrator(id).catch((error) => {
      if (error instanceof DamagedSessionError) return undefined;
      throw error;
    });
  }

  private async describe(id: string, summary: SessionSummary | undefined): Promise<SessionInfo> {
    const narrator = await this.unlessDamaged(id);
    const { totals, startedAt } = narrator ?? new Narrator(id);
    const openedAt = this.sessions.openedAt(id);
    const mayRun = summary?.status === 'unfinished' && (await this.runner.isRunning(id));
    return {
      session_id: id,
      status: openedAt ? 'active' : 'completed',
      state: mayRun ? 'running' : (summary?.status ?? 'new'),
      preview: summary?.title ?? '',
      // Clients hide a session with no turn, and a damaged one has to be seen to be deleted.
      turn_count: narrator ? totals.turns : 1,
      total_cost: totals.cost,
      total_steps: totals.steps,
      created_at: (startedAt || summary?.updatedAt || openedAt || 0) / 1000,
      last_active_at: (summary?.updatedAt ?? openedAt ?? 0) / 1000,
    };
  }
}

function readOn({ narrator, bookmarks }: Reading, event: StoredEvent): EventFrame[] {
  const frames = narrator.tell(event);
  if (narrator.lastFrame >= (bookmarks.at(-1)?.lastFrame ?? 0) + FRAMES_TO_A_BOOKMARK)
    bookmarks.push(narrator.copy());
  return frames;
}
