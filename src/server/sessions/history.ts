import { LRUCache } from 'lru-cache';
import type { App } from '../../app/app.js';
import type { SessionSummary } from '../../runtime/store.js';
import type { EventFrame, InboxEntry, SessionInfo } from '../protocol.js';
import { Narrator } from './narrator.js';
import type { OpenSessions } from './open-sessions.js';

const MOST_REMEMBERED = 2000;
/** How many of a user's latest sessions are searched for waiting requests. */
const INBOX_SESSIONS = 2000;

/** What the store says about sessions, in the protocol's words. */
export class History {
  /** So that a list reads only what is new in each journal. */
  private readonly narrators = new LRUCache<string, Narrator>({ max: MOST_REMEMBERED });

  constructor(
    private readonly app: App,
    private readonly sessions: OpenSessions,
  ) {}

  /** One that has told the whole journal. */
  async narrator(id: string): Promise<Narrator> {
    const narrator = this.narrators.get(id) ?? new Narrator(id);
    this.narrators.set(id, narrator);
    const { lastEvent, at } = narrator;
    const events = await this.app.store.read(id, Math.max(0, lastEvent - 1));
    // A journal that lost writes, or was deleted and imported, gives the same ids to other requests.
    if (lastEvent > 0 && events[0]?.at !== at) {
      this.narrators.delete(id);
      return this.narrator(id);
    }
    for (const event of events) narrator.tell(event);
    return narrator;
  }

  /** With the number of the turn that each belongs to. */
  async frames(id: string): Promise<{ frame: EventFrame; turn: number }[]> {
    const narrator = new Narrator(id);
    return (await this.app.store.read(id, 0)).flatMap((event) =>
      narrator.tell(event).map((frame) => ({ frame, turn: narrator.totals.turns })),
    );
  }

  async info(id: string): Promise<SessionInfo> {
    return this.describe(id, await this.app.store.summary(id));
  }

  /** Newest first, with the open ones that have had no message yet. */
  async list(owner: string, limit: number): Promise<SessionInfo[]> {
    const stored = await this.sessions.stored(owner, limit);
    const others = this.sessions.idsOf(owner).filter((id) => !stored.some((summary) => summary.id === id));
    const infos = await Promise.all([
      ...others.map((id) => this.info(id)),
      ...stored.map((summary) => this.describe(summary.id, summary)),
    ]);
    return infos.sort((a, b) => b.last_active_at - a.last_active_at).slice(0, limit);
  }

  /** The oldest first. */
  async inbox(owner: string): Promise<InboxEntry[]> {
    const waiting = (await this.sessions.stored(owner, INBOX_SESSIONS)).filter(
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

  private async describe(id: string, summary: SessionSummary | undefined): Promise<SessionInfo> {
    const { totals, startedAt } = await this.narrator(id);
    const openedAt = this.sessions.openedAt(id);
    const mayRun = summary?.status === 'unfinished' && (await this.sessions.isRunning(id));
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
