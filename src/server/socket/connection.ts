import pLimit from 'p-limit';
import type { WebSocket } from 'ws';
import type { Caller } from '../callers.js';
import { parsed, parsedJson } from '../http/input.js';
import { rateLimit } from '../http/rate.js';
import { Refusal, refusalFor } from '../http/refusal.js';
import { type Action, actionSchema, PROTOCOL, type ReplyFrame } from '../protocol.js';
import type { Services } from '../services.js';
import { answerIn } from '../sessions/notice.js';
import type { Command, SessionRef } from '../sessions/runner.js';
import { Feed } from './feed.js';
import type { Line } from './line.js';
import { PlainClient } from './plain-client.js';

/** How often a socket that only listens has its key checked again. */
const RECHECK_MS = 60_000;
const POLICY_VIOLATION = 1008;
const INTERNAL_ERROR = 1011;

/** Checks a secret, or else the one that the upgrade came with. */
export type Identify = (secret: string | undefined) => Promise<Caller>;

interface Following {
  feed: Feed;
  plain: PlainClient | undefined;
  stop(): void;
}

/** One socket: takes its actions in order, and sends it the frames of the sessions that it has named. */
export class Connection {
  caller: Caller | undefined;
  private secret: string | undefined;
  private readonly following = new Map<string, Following>();
  private isTurnedAway = false;

  constructor(
    private readonly socket: WebSocket,
    private readonly line: Line,
    private readonly services: Services,
    private readonly identify: Identify,
  ) {
    const count = rateLimit(services.app.settings.server.rate_limit);
    const recheck = setInterval(
      () => this.logIn().catch((error) => this.isTurnedAway && this.report(error)),
      RECHECK_MS,
    );
    const inTurn = pLimit(1);
    socket.on('message', (data) => {
      // Nothing more is read while actions wait, so they cannot pile up.
      socket.pause();
      void inTurn(async () => {
        await this.receive(String(data), count);
        if (inTurn.pendingCount === 0) socket.resume();
      });
    });
    socket.once('close', () => {
      clearInterval(recheck);
      for (const { stop } of this.following.values()) stop();
    });
  }

  private async receive(text: string, count: (key: string) => void): Promise<void> {
    if (this.isTurnedAway) return;
    let sessionId: string | undefined;
    try {
      count('');
      const given = parsedJson(text) as { accessToken?: unknown } | null;
      // solidx-agent's chat page sends its user's SolidX token in every action.
      if (typeof given?.accessToken === 'string' && given.accessToken) this.secret = given.accessToken;
      const caller = await this.logIn();
      const action = parsed(actionSchema, given);
      sessionId = 'session_id' in action ? action.session_id : undefined;
      await this.act(caller, action);
    } catch (error) {
      this.report(error, sessionId);
    }
  }

  /** A socket stays one person's, and is closed once they are refused. While nobody can say, it only listens. */
  private async logIn(): Promise<Caller> {
    try {
      const caller = await this.identify(this.secret);
      this.caller ??= caller;
      if (caller.owner !== this.caller.owner) throw new Refusal(403, 'This socket belongs to another user.');
      return caller;
    } catch (error) {
      if (this.caller && error instanceof Refusal && error.status === 503) throw error;
      this.isTurnedAway = true;
      setImmediate(() => this.socket.close(POLICY_VIOLATION, 'Unauthorized'));
      throw error instanceof Refusal ? new Refusal(error.status, `Unauthorized: ${error.message}`) : error;
    }
  }

  private async act({ owner, name }: Caller, action: Action): Promise<void> {
    const { sessions } = this.services;
    if (action.action === 'start_session') return this.start(sessions.create(owner), false);
    if (action.action === 'resume_session') {
      const { session_id, after_seq } = action;
      // The chat page keeps an id for ever, and expects a new session when that one is gone.
      const known = await (after_seq
        ? sessions.require(owner, session_id)
        : sessions.find(owner, session_id));
      return this.start(known ?? sessions.create(owner), known !== undefined, after_seq);
    }

    const session = await sessions.require(owner, action.session_id);
    if (action.action === 'end_session') {
      const isFollowed = this.following.has(session.id);
      await sessions.end(session, 'ended');
      if (!isFollowed) this.reply({ type: 'session_ended', session_id: session.id, reason: 'ended' });
      return;
    }
    const following = this.following.get(session.id) ?? (await this.follow(session, undefined));
    const isIdle = !following.feed.narrator.isInTurn && !(await sessions.isRunning(session.id));
    if (action.action === 'continue' && isIdle) throw new Refusal(409, 'There is no turn to continue.');
    if (action.action === 'cancel' && isIdle) {
      const data = { message: 'Nothing was running.', timestamp: Date.now() / 1000 };
      return this.line.send({ type: 'execution_cancelled', session_id: session.id, data });
    }
    // The socket goes on taking actions, such as `cancel`, while the turn runs.
    sessions
      .run(session, commandOf(action, name, following))
      .catch((error) => this.report(error, session.id));
  }

  private async start(session: SessionRef, resumed: boolean, afterSeq?: number): Promise<void> {
    const { id } = session;
    await this.follow(session, afterSeq, () =>
      this.reply({ type: 'session_started', session_id: id, history_session_id: id, resumed }),
    );
  }

  private async follow(
    session: SessionRef,
    afterSeq: number | undefined,
    onOpen?: () => void,
  ): Promise<Following> {
    const { id } = session;
    const { app, sessions, history } = this.services;
    const narrator = await history.narratorUpTo(id, afterSeq);
    this.following.get(id)?.stop();
    const plain = this.socket.protocol === PROTOCOL ? undefined : new PlainClient();
    const feed = new Feed(
      narrator,
      { read: (...args) => app.store.read(...args), isRunning: () => sessions.isRunning(id) },
      {
        send: (frame) => {
          for (const fitted of plain?.fit(frame, narrator) ?? [frame]) this.line.send(fitted);
        },
        congestion: () => this.line.congestion(),
        fail: (error) => {
          this.report(error, id);
          this.socket.close(INTERNAL_ERROR, 'Connect again');
        },
      },
      afterSeq,
    );
    let unwatch = (): void => {};
    const stop = (): void => {
      feed.stop();
      unwatch();
      this.following.delete(id);
    };
    unwatch = await sessions.watch(session, {
      onEvent: (event) => feed.hear(event),
      onEnd: (reason) => {
        stop();
        this.reply({ type: 'session_ended', session_id: id, reason });
      },
    });
    const following = { feed, plain, stop };
    this.following.set(id, following);
    if (!this.line.isOpen) stop();
    onOpen?.();
    await feed.catchUp().catch((error) => {
      stop();
      throw error;
    });
    return following;
  }

  private reply(frame: ReplyFrame): void {
    this.line.send(frame);
  }

  private report(error: unknown, sessionId?: string): void {
    const { message, status } = refusalFor(error, this.services.onFault);
    this.reply({
      type: 'error',
      ...(sessionId && { session_id: sessionId }),
      data: { error: message, status },
    });
  }
}

function commandOf(
  action: Extract<Action, { action: 'message' | 'answer' | 'cancel' | 'continue' }>,
  by: string,
  { feed, plain }: Following,
): Command {
  if (action.action === 'answer') {
    const { approval_id, decision, reason, remember, arguments: args } = action;
    return {
      type: 'answer',
      approvalId: approval_id,
      answer: { decision, reason, remember, arguments: args },
      by,
    };
  }
  if (action.action !== 'message') return { type: action.action };
  const typed = plain && feed.narrator.approvals.length > 0 ? answerIn(action.content) : undefined;
  const approvalId = typed?.approvalId ?? plain?.shownApproval;
  if (typed && approvalId) return { type: 'answer', approvalId, answer: { decision: typed.decision }, by };
  return { type: 'message', content: action.content };
}
