import { Afterwork } from './afterwork.js';
import type { Agent } from './agent.js';
import { Budget } from './budget.js';
import { closingEvents } from './closing.js';
import { compactConversation } from './context/compact.js';
import { InputError } from './errors.js';
import {
  type Answer,
  type Approval,
  type DirectCall,
  JOURNAL_VERSION,
  type Outcome,
  type TurnOpening,
} from './events.js';
import { Journal, type Listener } from './journal.js';
import { advanceRun, INTERRUPTED } from './loop.js';
import { parseArgs, toolCalled } from './pipeline.js';
import type { Rule } from './policy.js';
import { mapText, secretsIn, storableAnswer } from './secrets.js';
import { signalOnce } from './signal.js';
import { type SessionState, waitingApprovals } from './state.js';
import { checkedSessionId, newSessionId } from './store.js';
import { type Tool, WAITING } from './tool.js';
import type { Runtime, TurnContext } from './turn.js';

export type TurnResult = Outcome | { status: 'waiting'; approvals: Approval[] };

/** The longest message that is accepted, in characters. */
export const MESSAGE_LIMIT = 2_000_000;

export interface SessionOptions {
  /** Made up unless given. The id of a stored session continues that one, if it has this `owner`. */
  id?: string | undefined;
  /** Whose it is, where several people share a store. */
  owner?: string | undefined;
  /** Runs once a command holds the session and has read its journal. Throwing refuses the command. */
  onClaim?: (journal: Journal) => Promise<void>;
}

/** What a command records before the loop takes over. */
type Opening = (controller: AbortController) => Promise<void>;

interface Work {
  controller: AbortController;
  result: Promise<TurnResult>;
}

/** The commands that a front end can give a conversation. Each returns when the turn ends or waits for a person. */
export class Session {
  private work: Work | undefined;
  /** Set while this process holds the session and the loop will still look at new answers. */
  private acceptsAnswers = false;
  private answered = signalOnce();
  private readonly afterwork: Afterwork;

  private constructor(
    private readonly runtime: Runtime,
    private readonly journal: Journal,
    private readonly onClaim: SessionOptions['onClaim'],
  ) {
    this.afterwork = new Afterwork(journal, runtime.store, () => this.work?.result);
  }

  /** Nothing is stored until the first message. */
  static create(
    runtime: Runtime,
    folder: string,
    listener?: Listener,
    options: SessionOptions = {},
  ): Session {
    const id = checkedSessionId(options.id ?? newSessionId());
    const journal = new Journal(id, runtime.store, folder, options.owner);
    return Session.over(runtime, journal, listener, options.onClaim);
  }

  /** The listener first hears the stored events. */
  static async open(runtime: Runtime, id: string, listener?: Listener): Promise<Session> {
    const session = Session.over(runtime, new Journal(checkedSessionId(id), runtime.store, ''), listener);
    await session.journal.catchUp();
    if (session.journal.isEmpty) throw new InputError(`There is no session ${id}.`);
    return session;
  }

  private static over(
    runtime: Runtime,
    journal: Journal,
    listener: Listener | undefined,
    onClaim?: SessionOptions['onClaim'],
  ): Session {
    if (runtime.observe) journal.subscribe(runtime.observe());
    if (listener) journal.subscribe(listener);
    return new Session(runtime, journal, onClaim);
  }

  get id(): string {
    return this.journal.sessionId;
  }

  get owner(): string | undefined {
    return this.journal.owner;
  }

  get state(): Readonly<SessionState> {
    return this.journal.state;
  }

  get isWorking(): boolean {
    return this.work !== undefined;
  }

  get approvals(): Approval[] {
    return waitingApprovals(this.journal.state);
  }

  subscribe(listener: Listener): () => void {
    return this.journal.subscribe(listener);
  }

  /** Catches up with what another process has stored. Listeners hear each new event once. */
  async refresh(): Promise<void> {
    if (!this.work) await this.journal.catchUp();
  }

  /**
   * Starts a turn at the root agent. A turn that was waiting or was cut short is closed first.
   * `attached` follows the user's words in the message, but nothing is remembered from it.
   */
  async send(words: string, attached = '', key?: string): Promise<TurnResult> {
    const message = attached ? `${words}\n\n${attached}` : words;
    if (message.trim() === '') throw new InputError('The message is empty. Say what you want done.');
    if (message.length > MESSAGE_LIMIT) {
      throw new InputError(
        `The message is over ${MESSAGE_LIMIT} characters. Save it as a file and name that.`,
      );
    }
    return this.start(async () => {
      const { folder, context: lastContext } = this.state;
      const [root] = await this.runtime.agents();
      const context = this.runtime.redact((await root.context?.(folder)) ?? '', folder);
      const text = this.runtime.redact(message, folder);
      const own = attached ? this.runtime.redact(words, folder) : text;
      const memories = (await this.runtime.memory?.recall(own, folder, 'message')) ?? [];
      await this.openTurn({
        agent: root.name,
        text,
        ...(attached && { ownLength: own.length }),
        ...(context !== lastContext && { context }),
        ...(memories.length > 0 && { memories }),
        ...(key && { key }),
      });
      await this.journal.flush();
    });
  }

  /** Starts a turn that is one call of an agent's tool, with no model. `text` is what the user typed for it. */
  call(text: string, call: Omit<DirectCall, 'id'>): Promise<TurnResult> {
    return this.start(async () => {
      const agents = await this.runtime.agents();
      const isCalled = ({ name }: Tool): boolean => name === call.name;
      const owner = agents.find(({ tools }) => tools.some(isCalled));
      if (!owner) throw new InputError(`No agent has a tool named ${call.name}.`);
      const { mask, seal } = secretsIn(this.runtime, this.state.folder);
      await this.openTurn({
        agent: owner.name,
        text: mask(text),
        call: { ...call, args: mapText(call.args, seal), id: `c${this.state.counts.calls + 1}` },
      });
      // A resumable tool acts only through the journal, so the turn's start is stored with its first event.
      if (!owner.tools.find(isCalled)?.resumable) await this.journal.flush();
    });
  }

  /** Puts a summary in place of the conversation's older messages. `keep` says what it must hold. */
  async compact(keep = ''): Promise<void> {
    await this.start(({ signal }) => compactConversation(this.runtime, this.journal, keep, signal));
  }

  /** Carries on with the open turn, if there is one. */
  resume(): Promise<TurnResult> {
    return this.work?.result ?? this.start(async () => {});
  }

  /** Answers one request, once, and carries on. It may be called while other parts of the turn are at work. */
  async answer(
    approvalId: string,
    given: Answer,
    by = this.runtime.actor ?? 'user',
    key?: string,
  ): Promise<TurnResult> {
    const answer = storableAnswer(given, secretsIn(this.runtime, this.state.folder));
    const agents = await this.runtime.agents();
    const record = (): Promise<void> => {
      const approval = this.approvals.find(({ id }) => id === approvalId);
      if (!approval) throw notWaiting(approvalId);
      const open = this.state.turn?.openCalls.get(approval.callId);
      if (open && answer.decision === 'edit') {
        parseArgs(toolCalled(agentNamed(agents, approval.agent), open), answer.args);
      }
      const event = { type: 'approval_answered', approvalId, callId: approval.callId, answer, by } as const;
      const stored = this.journal.append({ ...event, ...(key && { key }) });
      this.wake();
      return stored;
    };
    while (this.work && !this.acceptsAnswers) await Promise.race([this.answered.promise, settled(this.work)]);
    if (!this.work) return this.start(record);
    const { result } = this.work;
    await record();
    return result;
  }

  /** Takes back a rule that an answer gave for the rest of the session. */
  async removeRule(rule: Rule, by = this.runtime.actor ?? 'user'): Promise<void> {
    const record = (): Promise<void> => this.journal.append({ type: 'rule_removed', rule, by });
    await (this.work ? record() : this.start(record));
  }

  /** Stops the work under way, withdraws waiting requests, and leaves the conversation fit to go on. */
  async cancel(): Promise<void> {
    if (this.work) {
      this.work.controller.abort();
      this.wake();
      await settled(this.work);
    }
    if (!this.journal.state.turn || this.work) return;
    await this.start(async (controller) => controller.abort());
  }

  /** Stops the work and records nothing more, so that another process can carry the turn on. The session is then spent. */
  abandon(): void {
    this.journal.halt();
    this.work?.controller.abort();
    this.wake();
  }

  /** Gives what follows an answer, such as saving memories, this long to end. Call it before leaving. */
  settle(milliseconds: number): Promise<void> {
    return this.afterwork.settle(milliseconds);
  }

  private async openTurn(opening: TurnOpening): Promise<void> {
    const { isEmpty, owner } = this.journal;
    const warnings = (isEmpty && (await this.runtime.store.warnings?.())) || [];
    const { folder, turn, counts } = this.state;
    const events = turn ? closingEvents(turn, INTERRUPTED) : [];
    const whose = owner === undefined ? {} : { owner };
    if (isEmpty) events.push({ type: 'session_started', version: JOURNAL_VERSION, folder, ...whose });
    this.journal.appendSoon(
      ...events,
      { type: 'turn_started', runId: `t${counts.turns + 1}`, ...opening },
      ...warnings.map((text) => ({ type: 'warning', text }) as const),
    );
  }

  private start(begin: Opening): Promise<TurnResult> {
    if (this.work) throw stillWorking();
    const controller = new AbortController();
    const result = this.claimed(controller, begin).finally(() => {
      this.work = undefined;
    });
    this.work = { controller, result };
    return result;
  }

  private async claimed(controller: AbortController, begin: Opening): Promise<TurnResult> {
    await this.afterwork.writing;
    const release = await this.runtime.store.claim(this.id, () => controller.abort());
    try {
      await this.journal.catchUp();
      await this.onClaim?.(this.journal);
      await begin(controller);
      return await this.drive(controller.signal);
    } catch (error) {
      // The store failed: runs side by side must not go on unrecorded.
      controller.abort();
      throw error;
    } finally {
      this.acceptsAnswers = false;
      await release();
    }
  }

  private async drive(signal: AbortSignal): Promise<TurnResult> {
    const { journal, runtime } = this;
    const state = journal.state.turn;
    if (!state) return journal.state.lastOutcome ?? INTERRUPTED;
    const agents = await runtime.agents();
    const turn: TurnContext = {
      runtime,
      journal,
      state,
      signal,
      budget: new Budget(state, () => runtime.limits()),
      nextAnswer: () => this.answered.promise,
      agent: (name) => agentNamed(agents, name),
    };

    this.acceptsAnswers = true;
    this.wake();
    while (true) {
      const seen = this.answered;
      const outcome = await advanceRun(turn, state.root);
      if (outcome === WAITING) await journal.flush();
      if (outcome === WAITING && seen !== this.answered) continue;
      this.acceptsAnswers = false;
      if (outcome !== WAITING) {
        await journal.append(...closingEvents(state, outcome));
        const { memory } = runtime;
        if (memory && outcome.status === 'done' && !state.root.direct) {
          this.afterwork.add((patience) => memory.learn(state.ownWords, journal.state.folder, patience));
        }
        return outcome;
      }
      const { approvals } = this;
      journal.emit({ type: 'turn_paused', approvals });
      return { status: 'waiting', approvals };
    }
  }

  private wake(): void {
    this.answered.resolve();
    this.answered = signalOnce();
  }
}

export function stillWorking(): InputError {
  return new InputError('The last request is still being worked on. Wait for it, or interrupt it.');
}

export function notWaiting(approvalId: string): InputError {
  return new InputError(`Request ${approvalId} is not waiting; it may already have been answered.`);
}

function agentNamed(agents: readonly Agent[], name: string): Agent {
  const agent = agents.find((candidate) => candidate.name === name);
  if (!agent) throw new Error(`There is no agent ${name}.`);
  return agent;
}

/** The caller that started the work gets its error; others only need to know that it is over. */
function settled({ result }: Work): Promise<unknown> {
  return Promise.allSettled([result]);
}
