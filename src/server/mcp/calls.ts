import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { App } from '../../app/app.js';
import { InputError } from '../../runtime/errors.js';
import type { Approval } from '../../runtime/events.js';
import type { Json } from '../../runtime/model.js';
import type { Session, TurnResult } from '../../runtime/session.js';
import { isSessionId, newSessionId } from '../../runtime/store.js';
import { type Caller, idPrefixOf } from './caller.js';
import { isOrdinary } from './ordinary.js';
import type { Call } from './views.js';

const READING_TOOLS = ['get_metadata', 'load_skill'];
const READS_IN_A_SESSION = 200;
const MOST_WAITING = 20;
const POLL_MS = 500;

export interface Request {
  caller: Caller;
  signal: AbortSignal;
  onStatus(text: string): void;
}

export interface Settled {
  sessionId: string;
  result: TurnResult;
}

/** The request that a form showed. */
export interface Asked {
  sessionId: string;
  approvalId: string | undefined;
}

/** Takes the calls of every client through the pipeline: reads side by side, changes one after another. */
export class Calls {
  /** Reads share an idle session, or they would crowd the list of sessions. A change has its own. */
  private readonly idle = new LRUCache<string, Session>({ max: 100 });
  private readonly working = new Set<Session>();
  private readonly closing = new AbortController();
  private readonly changes = pLimit(1);

  constructor(private readonly app: App) {}

  run(call: Call, request: Request): Promise<Settled> {
    const work = (): Promise<Settled> => this.start(call, request);
    return READING_TOOLS.includes(call.name) ? work() : this.inTurn(request, work);
  }

  /** Passes on what a person said to the client's form. It counts only for the very request that they were shown. */
  answer(asked: Asked, call: Call, decision: 'allow' | 'reject', request: Request): Promise<Settled> {
    const { sessionId, approvalId } = asked;
    return this.inTurn(request, async () => {
      const session = await this.open(sessionId, request.caller);
      const [approval] = session.approvals;
      if (!approval || approval.id !== approvalId) return this.status(sessionId, request, 0);
      if (approval.tool !== call.name || !isDeepStrictEqual(asJson(approval.args), asJson(call.args))) {
        throw new InputError('That answer was for another call. Make the call again.');
      }
      const by = `${request.caller.holder?.username ?? 'user'} (MCP)`;
      return this.follow(session, request, () => session.answer(approval.id, { decision }, by));
    });
  }

  /** How a call that waited has ended, if it does within `patience` milliseconds. */
  async status(sessionId: string, { caller, signal }: Request, patience: number): Promise<Settled> {
    const session = await this.open(sessionId, caller);
    const stop = AbortSignal.any([signal, this.closing.signal]);
    for (const end = Date.now() + patience; session.state.turn && Date.now() < end; await session.refresh()) {
      await sleep(POLL_MS, undefined, { signal: stop });
    }
    const { turn, lastOutcome } = session.state;
    const result = (!turn && lastOutcome) || ({ status: 'waiting', approvals: session.approvals } as const);
    return { sessionId, result };
  }

  /** Stops the calls at work. Those that wait for a person stay stored. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([...this.working].map((session) => session.cancel()));
    await this.changes(() => {});
  }

  private inTurn(request: Request, work: () => Promise<Settled>): Promise<Settled> {
    if (this.changes.activeCount > 0) request.onStatus('Waiting for an earlier change');
    return this.changes(work);
  }

  private async start(call: Call, request: Request): Promise<Settled> {
    const { app, idle } = this;
    const { holder, owner, trusted } = request.caller;
    // A client asks its own user before it calls a tool, but not every user's word is enough for every call.
    const consented = app.mode !== 'human' && (trusted || (await isOrdinary(call)));
    const prefix = idPrefixOf(request.caller);
    const shares = READING_TOOLS.includes(call.name) && app.mode !== 'human';
    const shared = shares ? await this.takeIdle(prefix) : undefined;
    const session = shared ?? app.newSession(undefined, app.folder, { id: prefix + newSessionId(), owner });
    const title = ['mcp', holder && `(${holder.username})`, call.name, call.args.module]
      .filter((word) => typeof word === 'string')
      .join(' ');
    const direct = { name: call.name, args: asJson(call.args), consented, viaMcp: true };
    const settled = await this.follow(session, request, () =>
      session.call(app.redact(title, app.folder), direct),
    );
    const [approval] = session.approvals;
    if (approval) return (await this.inPlaceOf(session, approval, prefix)) ?? settled;
    if (shares && session.state.counts.turns < READS_IN_A_SESSION) idle.set(prefix, session);
    return settled;
  }

  /** Its user may have deleted it meanwhile. */
  private async takeIdle(idPrefix: string): Promise<Session | undefined> {
    const session = this.idle.get(idPrefix);
    this.idle.delete(idPrefix);
    return session && (await this.app.store.summary(session.id)) && session;
  }

  private async follow(
    session: Session,
    { signal, onStatus }: Request,
    command: () => Promise<TurnResult>,
  ): Promise<Settled> {
    signal.throwIfAborted();
    this.closing.signal.throwIfAborted();
    const cancel = (): void => void session.cancel().catch(() => {});
    const unsubscribe = session.subscribe((event) => {
      if (event.type === 'tool_progress' && event.kind === 'status') onStatus(event.text);
    });
    signal.addEventListener('abort', cancel);
    this.working.add(session);
    try {
      return { sessionId: session.id, result: await command() };
    } finally {
      this.working.delete(session);
      signal.removeEventListener('abort', cancel);
      unsubscribe();
    }
  }

  /** Models repeat a call that waits. The person should find one request, under the id that they were given. */
  private async inPlaceOf(
    session: Session,
    approval: Approval,
    idPrefix: string,
  ): Promise<Settled | undefined> {
    const { app } = this;
    const filter = { folder: app.folder, idPrefix, resumable: true, limit: MOST_WAITING + 1 };
    const others = (await app.listSessions(filter)).filter(({ id }) => id !== session.id);
    for (const { id } of others) {
      const { approvals } = await app.openSession(id);
      if (!approvals.some((other) => isDeepStrictEqual(gistOf(other), gistOf(approval)))) continue;
      await app.store.delete(session.id);
      return { sessionId: id, result: { status: 'waiting', approvals } };
    }
    if (others.length < MOST_WAITING) return undefined;
    await session.cancel();
    throw new InputError(
      `${MOST_WAITING} calls already wait for approval. Ask the person to answer those first; "armature sessions" lists them.`,
    );
  }

  private async open(id: string, caller: Caller): Promise<Session> {
    const found =
      isSessionId(id) && id.startsWith(idPrefixOf(caller)) ? await this.app.store.summary(id) : undefined;
    if (found && !found.isConversation && found.folder === this.app.folder) {
      return this.app.openSession(id);
    }
    throw new InputError(`No call of yours has the id "${id.slice(0, 100)}".`);
  }
}

/** A migration is named by the time, which is all that two previews of one change differ in. */
function gistOf({ tool, args, preview }: Approval): Json {
  return asJson({ tool, args, preview: JSON.stringify(preview).replace(/\d{13,}/g, '') });
}

function asJson(value: unknown): Json {
  return JSON.parse(JSON.stringify(value)) as Json;
}
