import type { SessionEvent } from '../../runtime/events.js';
import type { Listener } from '../../runtime/journal.js';
import type { JournalStore } from '../../runtime/store.js';
import type { Board, SessionNews } from './board.js';

/** How often to look for what no server has broadcast, such as the work of `armature approve`. */
const REFRESH_MS = 5000;

interface Follower {
  sessionId: string;
  listener: Listener;
  onErased(): void;
  epoch: number;
  lastSeq: number;
}

/** Brings this server the events of sessions that run on any. */
export class Followers {
  private readonly followers = new Set<Follower>();
  private readonly refreshing = setInterval(() => this.refreshAll(false), REFRESH_MS).unref();

  constructor(
    private readonly board: Board,
    private readonly store: JournalStore,
    private readonly isRunning: (sessionId: string) => Promise<boolean>,
  ) {
    board.onReconnect(() => {
      // A Redis that lost its last writes counts from a lower number.
      for (const follower of this.followers) follower.epoch = 0;
      this.refreshAll(true);
    });
  }

  async follow(sessionId: string, listener: Listener, onErased: () => void): Promise<() => void> {
    const follower = { sessionId, listener, onErased, epoch: 0, lastSeq: 0 };
    const stop = await this.board.listen('session', sessionId, (news) => hear(follower, news));
    this.followers.add(follower);
    return () => {
      this.followers.delete(follower);
      stop();
    };
  }

  close(): void {
    clearInterval(this.refreshing);
  }

  private refreshAll(wasDeaf: boolean): void {
    void Promise.allSettled([...this.followers].map((follower) => this.refresh(follower, wasDeaf)));
  }

  private async refresh(follower: Follower, wasDeaf: boolean): Promise<void> {
    const { sessionId, lastSeq } = follower;
    const [events, summary] = await Promise.all([
      this.store.read(sessionId, lastSeq),
      this.store.summary(sessionId),
    ]);
    if (!summary) return lastSeq > 0 ? follower.onErased() : undefined;
    const missed = events.filter(({ seq }) => seq > follower.lastSeq);
    for (const event of missed) pass(follower, event);
    const mayHavePaused = summary.status === 'waiting' && (wasDeaf || missed.length > 0);
    if (mayHavePaused && !(await this.isRunning(sessionId))) {
      pass(follower, { type: 'turn_paused', approvals: [], sessionId, at: Date.now() });
    }
  }
}

function hear(follower: Follower, news: SessionNews): void {
  if ('erased' in news) {
    follower.onErased();
    return;
  }
  const isCurrent = news.epoch >= follower.epoch;
  if (isCurrent) follower.epoch = news.epoch;
  // A stored event is true whoever tells it. The tokens of a server that lost the session are not.
  for (const event of news.events) if (isCurrent || 'seq' in event) pass(follower, event);
}

function pass(follower: Follower, event: SessionEvent): void {
  if ('seq' in event) follower.lastSeq = Math.max(follower.lastSeq, event.seq);
  follower.listener(event);
}
