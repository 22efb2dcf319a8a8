import { randomUUID } from 'node:crypto';
import type { App } from '../../app/app.js';
import type { SessionEvent } from '../../runtime/events.js';
import type { TurnResult } from '../../runtime/session.js';
import { isSessionId } from '../../runtime/store.js';
import { Refusal } from '../http/refusal.js';
import type { EndReason } from '../protocol.js';
import type { Command, Runner, SessionRef } from './runner.js';

export interface Watcher {
  onEvent(event: SessionEvent): void;
  onEnd(reason: EndReason): void;
}

interface Open extends SessionRef {
  openedAt: number;
  activeAt: number;
  /** Those given through this server that have not returned. */
  commands: number;
  watchers: Set<Watcher>;
  following: Promise<() => void>;
  idle: NodeJS.Timeout;
}

/** Who may reach which session, and which are open on this server. A closed one opens again from its journal. */
export class OpenSessions {
  private readonly open = new Map<string, Open>();
  private isClosing = false;

  constructor(
    private readonly app: App,
    private readonly runner: Runner,
    private readonly onStored: (sessionId: string) => void,
  ) {}

  create(owner: string): SessionRef {
    return { id: randomUUID(), owner };
  }

  /** Another project's sessions are in the same store, and its users have the same numbers. */
  async find(owner: string, id: string): Promise<SessionRef | undefined> {
    const open = this.open.get(id);
    if (open) return open.owner === owner ? { id, owner } : undefined;
    const stored = isSessionId(id) ? await this.app.store.summary(id) : undefined;
    return stored?.owner === owner && (await this.runner.project.has(stored)) ? { id, owner } : undefined;
  }

  /** Another user's session is as unknown as one that does not exist. */
  async require(owner: string, id: string): Promise<SessionRef> {
    const session = await this.find(owner, id);
    if (!session) throw new Refusal(404, `Session not found or expired: ${id}`);
    return session;
  }

  openedAt(id: string): number | undefined {
    return this.open.get(id)?.openedAt;
  }

  idsOf(owner: string): string[] {
    return [...this.open.values()].filter((open) => open.owner === owner).map(({ id }) => id);
  }

  isRunning(id: string): Promise<boolean> {
    return this.runner.isRunning(id);
  }

  async watch(session: SessionRef, watcher: Watcher): Promise<() => void> {
    const open = this.admit(session);
    open.watchers.add(watcher);
    await open.following;
    return () => open.watchers.delete(watcher);
  }

  async run(session: SessionRef, command: Command): Promise<TurnResult> {
    const open = this.admit(session);
    open.commands++;
    try {
      await open.following;
      return await this.runner.run(session, command);
    } finally {
      open.commands--;
      if (open.watchers.size === 0 && open.commands === 0) this.shut(open, 'ended');
    }
  }

  /** Stops its work. A request that merely waits stays stored, and can still be answered. */
  async stop(session: SessionRef): Promise<void> {
    if (await this.isRunning(session.id)) await this.runner.run(session, { type: 'cancel' });
  }

  async end(session: SessionRef, reason: EndReason): Promise<void> {
    await this.stop(session);
    const open = this.open.get(session.id);
    if (open) this.shut(open, reason);
  }

  async close(graceMs: number): Promise<void> {
    this.isClosing = true;
    await this.runner.close(graceMs);
    for (const { idle } of this.open.values()) clearTimeout(idle);
  }

  private admit({ id, owner }: SessionRef): Open {
    if (this.isClosing) throw new Refusal(503, 'The server is stopping. Try again when it is back.');
    const known = this.open.get(id);
    if (known) return touch(known);
    this.makeRoom(owner);
    const open: Open = {
      id,
      owner,
      openedAt: Date.now(),
      activeAt: Date.now(),
      commands: 0,
      watchers: new Set(),
      following: this.runner.follow(
        { id, owner },
        (event) => {
          if ('seq' in event) this.onStored(touch(open).id);
          for (const watcher of open.watchers) watcher.onEvent(event);
        },
        () => this.shut(open, 'deleted'),
      ),
      idle: setTimeout(() => {
        if (open.commands > 0) touch(open);
        else this.shut(open, 'idle');
      }, this.app.settings.server.session_timeout * 1000),
    };
    this.open.set(id, open);
    open.following.catch(() => this.shut(open, 'ended'));
    return open;
  }

  /** Closes the session that has rested longest, but never one that is at work or that another user has open. */
  private makeRoom(owner: string): void {
    const { max_sessions } = this.app.settings.server;
    if (this.open.size < max_sessions) return;
    const isWatched = ({ watchers }: Open): number => Math.sign(watchers.size);
    const [spare] = [...this.open.values()]
      .filter((open) => open.commands === 0 && (open.owner === owner || !isWatched(open)))
      .sort((a, b) => isWatched(a) - isWatched(b) || a.activeAt - b.activeAt);
    if (!spare) {
      throw new Refusal(
        429,
        `All ${max_sessions} sessions are in use (server.max_sessions). Try again later.`,
      );
    }
    this.shut(spare, 'displaced');
  }

  private shut(open: Open, reason: EndReason): void {
    if (this.open.get(open.id) !== open) return;
    this.open.delete(open.id);
    clearTimeout(open.idle);
    for (const watcher of open.watchers) watcher.onEnd(reason);
    open.watchers.clear();
    open.following.then(
      (unfollow) => unfollow(),
      () => {},
    );
  }
}

function touch(open: Open): Open {
  open.activeAt = Date.now();
  open.idle.refresh();
  return open;
}
