import type { SessionEvent, StoredEvent } from '../../runtime/events.js';
import type { JournalStore } from '../../runtime/store.js';
import type { EventFrame, LiveFrame } from '../protocol.js';
import type { Narrator } from '../sessions/narrator.js';

export interface Outlet {
  send(frame: EventFrame | LiveFrame): void;
  /** While the reader is behind, resolves when it has caught up. */
  congestion(): Promise<void> | undefined;
  fail(error: unknown): void;
}

export interface FeedSource {
  read: JournalStore['read'];
  isRunning(sessionId: string): Promise<boolean>;
}

/**
 * One session's frames for one reader, each numbered one once and in order. Nothing is queued for a reader who is
 * behind: live frames are dropped, and the numbered ones are read from the journal when there is room again.
 */
export class Feed {
  private isBehind = true;
  private hasNews = false;
  private isStopped = false;
  /** The event at which the reader was last told of a pause. */
  private pausedAt = 0;

  /** The narrator has told no frame after `afterSeq`. With no `afterSeq`, the reader wants only what happens from now on. */
  constructor(
    readonly narrator: Narrator,
    private readonly source: FeedSource,
    private readonly outlet: Outlet,
    private afterSeq = Number.POSITIVE_INFINITY,
  ) {}

  hear(event: SessionEvent): void {
    if (this.isBehind) {
      this.hasNews ||= 'seq' in event || event.type === 'turn_paused';
    } else if (this.outlet.congestion() || ('seq' in event && event.seq > this.narrator.lastEvent + 1)) {
      this.catchUp().catch(this.outlet.fail);
    } else if ('seq' in event) {
      this.tell(event);
    } else {
      this.tellLive(event);
    }
  }

  /** Call it once to begin, when `hear` already gets the session's events. */
  async catchUp(): Promise<void> {
    const { narrator, source, outlet } = this;
    const { sessionId } = narrator;
    this.isBehind = true;
    narrator.missLive();
    let isPaused = false;
    do {
      await outlet.congestion();
      this.hasNews = false;
      for (const event of await source.read(sessionId, narrator.lastEvent)) {
        if (this.isStopped) return;
        this.tell(event);
        const congestion = outlet.congestion();
        if (congestion) await congestion;
      }
      if (this.afterSeq === Number.POSITIVE_INFINITY) this.afterSeq = 0;
      isPaused = narrator.approvals.length > 0 && !(await source.isRunning(sessionId));
    } while (this.hasNews);
    this.isBehind = false;
    if (isPaused) this.tellLive({ type: 'turn_paused', approvals: [], sessionId, at: Date.now() });
  }

  stop(): void {
    this.isStopped = true;
  }

  private tell(event: StoredEvent): void {
    for (const frame of this.narrator.tell(event)) if (frame.seq > this.afterSeq) this.outlet.send(frame);
  }

  private tellLive(event: Exclude<SessionEvent, StoredEvent>): void {
    if (event.type === 'turn_paused') {
      if (this.pausedAt === this.narrator.lastEvent) return;
      this.pausedAt = this.narrator.lastEvent;
    }
    const frame = this.narrator.tellLive(event);
    if (frame && !this.isStopped) this.outlet.send(frame);
  }
}
