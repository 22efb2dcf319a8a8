import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { App } from '../../app/app.js';
import { InputError } from '../../runtime/errors.js';
import type { Answer } from '../../runtime/events.js';
import type { Journal, Listener } from '../../runtime/journal.js';
import { INTERRUPTED } from '../../runtime/loop.js';
import type { Json } from '../../runtime/model.js';
import { rulesAllowing } from '../../runtime/policy.js';
import type { Session, TurnResult } from '../../runtime/session.js';
import { LOCAL_BLOB } from '../../runtime/store.js';
import { Belonging } from './belonging.js';
import { ProjectMark } from './project-mark.js';
import type { Command, Runner, SessionRef } from './runner.js';

/** How long memories may take to be saved after a session's last answer. */
export const SETTLING_MS = 10_000;
/** How often to look for what another process, such as `armature approve`, has added. */
const REFRESH_MS = 5000;
const RESTING = { max: 20, ttl: 60_000 };
/** Beside the journal. It goes with a delete and is in no export, so it tells the journal from a later one of its id. */
const STAMP = `${LOCAL_BLOB}held/v1`;

interface Held {
  session: Session;
  ready?: Promise<void>;
  /** Commands and followers. */
  users: number;
  commands: Set<Promise<unknown>>;
  /** Clients have heard that the turn is over, but it has yet to let go of the session. */
  ending?: Promise<unknown> | undefined;
  /** What this has stored under `STAMP`. */
  stamp?: string | undefined;
}

/** Runs turns in this process, and keeps a session in memory while it is run or followed. */
export class LocalRunner implements Runner {
  readonly project: Belonging;
  private readonly held = new Map<string, Held>();
  private readonly refreshing = setInterval(() => {
    void Promise.allSettled([...this.held.values()].map(({ session }) => session.refresh()));
  }, REFRESH_MS).unref();
  /** So that the next turn of a REST client, who follows nothing, does not read the whole journal again. */
  private readonly resting = new LRUCache<string, Held>({ ...RESTING, ttlAutopurge: true });

  constructor(private readonly app: App) {
    this.project = new Belonging(
      app,
      app.settings.store.type === 'dynamodb' ? new ProjectMark(app) : undefined,
    );
  }

  async run(ref: SessionRef, command: Command): Promise<TurnResult> {
    const held = this.hold(ref);
    const result = Promise.all([held.ready, held.ending]).then(() => carryOut(held.session, command));
    held.commands.add(result);
    try {
      return await result;
    } finally {
      held.commands.delete(result);
      void this.release(held);
    }
  }

  async follow(ref: SessionRef, listener: Listener): Promise<() => void> {
    const held = this.hold(ref);
    await held.ready?.catch(async (error) => {
      await this.release(held);
      throw error;
    });
    const unsubscribe = held.session.subscribe(listener);
    // What follows an answer is stored after it, and a last follower still hears that.
    return () => void this.release(held).then(unsubscribe);
  }

  async isRunning(sessionId: string): Promise<boolean> {
    const held = this.held.get(sessionId);
    return held !== undefined && held.commands.size > 0 && !held.ending;
  }

  async forget(sessionId: string): Promise<void> {
    this.resting.delete(sessionId);
  }

  async close(graceMs: number): Promise<void> {
    clearInterval(this.refreshing);
    await Promise.all(
      [...this.held.values()].map(async ({ session, commands }) => {
        const late = setTimeout(() => commands.add(Promise.allSettled([session.cancel()])), graceMs);
        await Promise.allSettled(commands);
        clearTimeout(late);
        await Promise.allSettled(commands);
        await session.settle(graceMs);
      }),
    );
  }

  private hold(ref: SessionRef): Held {
    const held = this.held.get(ref.id) ??
      this.resting.get(ref.id) ?? { session: this.sessionFor(ref), users: 0, commands: new Set() };
    if (held.users++ === 0) held.ready = this.wake(held, ref);
    this.resting.delete(ref.id);
    this.held.set(ref.id, held);
    return held;
  }

  private async wake(held: Held, ref: SessionRef): Promise<void> {
    if (held.stamp && held.stamp !== (await this.app.store.getBlob(ref.id, STAMP))) {
      held.stamp = undefined;
      held.session = this.sessionFor(ref);
    }
    await held.session.refresh();
  }

  private sessionFor({ id, owner }: SessionRef): Session {
    const onClaim = async (journal: Journal): Promise<void> => {
      await this.project.adopt(journal);
      const held = this.held.get(id);
      // Most sessions have one turn, and are spared the write.
      if (!held || held.stamp || journal.isEmpty) return;
      held.stamp = randomUUID();
      await journal.putBlob(STAMP, held.stamp);
    };
    const session = this.app.newSession(undefined, this.app.folder, { id, owner, onClaim });
    session.subscribe(({ type }) => {
      const held = this.held.get(id);
      if (!held) return;
      const isOver = session.isWorking && (type === 'turn_finished' || type === 'turn_paused');
      // While a session works, `resume` only returns that work.
      held.ending = isOver
        ? Promise.allSettled([session.resume()]).then(() => (held.ending = undefined))
        : undefined;
    });
    return session;
  }

  private async release(held: Held): Promise<void> {
    const { session } = held;
    if (held.users === 1) await session.settle(SETTLING_MS);
    if (--held.users > 0) return;
    this.held.delete(session.id);
    if (held.stamp) this.resting.set(session.id, held);
  }
}

async function carryOut(session: Session, command: Command): Promise<TurnResult> {
  switch (command.type) {
    case 'message':
      return session.send(command.content);
    case 'continue':
      return session.resume();
    case 'answer':
      await session.refresh();
      return session.answer(command.approvalId, answerOf(session, command), command.by);
    case 'cancel':
      await session.refresh();
      await session.cancel();
      return session.state.lastOutcome ?? INTERRUPTED;
  }
}

/** Rules come from the stored preview, so a client can allow no more than it was asked for. */
export function answerOf(
  { approvals }: Session,
  { approvalId, answer }: Command & { type: 'answer' },
): Answer {
  const { decision, reason, remember, arguments: args } = answer;
  if (decision === 'reject') return { decision, ...(reason && { reason }) };
  if (decision === 'edit') {
    if (!args) throw new InputError('An edit needs the new "arguments".');
    return { decision, args: args as Json };
  }
  const approval = remember ? approvals.find(({ id }) => id === approvalId) : undefined;
  return { decision, ...(approval && { rules: rulesAllowing(approval.tool, approval.preview) }) };
}
