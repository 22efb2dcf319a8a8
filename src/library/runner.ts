import { clearPromptCache } from '../providers/local/prompt-folder.js';
import { InputError } from '../runtime/errors.js';
import type { Answer, Approval, StoredEvent } from '../runtime/events.js';
import { Progress } from '../runtime/graph/progress.js';
import { storable } from '../runtime/graph/values.js';
import type { Json } from '../runtime/model.js';
import { Session } from '../runtime/session.js';
import { checkedSessionId, newSessionId, SessionBusyError, type SessionSummary } from '../runtime/store.js';
import type { Runtime } from '../runtime/turn.js';
import { RETRY_GRAPH, START_GRAPH } from './adapt.js';
import type { Agent } from './agent.js';
import { Graph, type GraphParts } from './graph.js';
import type { AnswerOptions, CommandOptions, RunnerOptions, RunOptions } from './options.js';
import { type RunResult, requestOf } from './result.js';
import { type Run, streamed } from './run.js';
import { runtimeFor } from './runtime.js';
import { parsed } from './schema.js';

interface Use {
  session: Session;
  commands: number;
  /** How many turns the run had when a command chose to start another. */
  turnsSeen?: number | undefined;
}

/**
 * Runs an agent, a chain or a graph. All that it knows of a run is in the store, so a runner in any process can go on
 * with it. Each command settles when the run ends or waits for a person, and throws only for misuse or a failing store.
 */
export class Runner<State = undefined, Input = string> {
  private readonly runtime: Runtime;
  private readonly cache: RunnerOptions['cache'];
  private readonly env: RunnerOptions['env'];
  private readonly graph: GraphParts<Input> | undefined;
  /** The sessions that commands are using, so that a request can be answered while the rest of its run is at work. */
  private readonly inUse = new Map<string, Use>();

  constructor(target: Agent | Graph<State, Input>, options: RunnerOptions) {
    this.runtime = runtimeFor(target, options);
    this.cache = options.cache;
    this.env = options.env;
    this.graph = target instanceof Graph ? target.parts : undefined;
  }

  run(input: Input, { id: given, signal }: RunOptions = {}): Run<State> {
    const id = given ?? newSessionId();
    return this.command(id, { signal, starts: 'run', isMadeUp: id !== given }, (session) => {
      const { turn, counts } = session.state;
      if (turn)
        throw new InputError(`Run ${id} has not ended. Answer, resume or cancel it, or use another id.`);
      if (!this.graph) {
        if (typeof input !== 'string') throw new InputError('The input of an agent must be a string.');
        return session.send(input);
      }
      if (counts.turns > 0) throw new InputError(`There is a run ${id} already. Use another id.`);
      const args = this.stored(this.graph.firstState(input), 'input');
      if (typeof args !== 'object' || !args || Array.isArray(args))
        throw new InputError('The input of a graph must be an object: its first state.');
      return session.call('Run the graph', { name: START_GRAPH, args, consented: true });
    });
  }

  approve(id: string, options: AnswerOptions = {}): Run<State> {
    return this.answer(id, options, (approval) => {
      this.requireKind(approval, 'approval');
      return { decision: 'allow' };
    });
  }

  /** An agent is told the reason, and goes on. */
  reject(id: string, options: AnswerOptions & { reason?: string } = {}): Run<State> {
    return this.answer(id, options, () => ({ decision: 'reject', reason: options.reason }));
  }

  /** Changes the arguments of a waiting call, which then asks again. */
  edit(id: string, args: object, options: AnswerOptions = {}): Run<State> {
    return this.answer(id, options, (approval) => {
      this.requireKind(approval, 'approval');
      return { decision: 'edit', args: this.stored(args, 'args') };
    });
  }

  /** Answers an input node. A reply that does not fit is refused, and the question still waits. */
  reply(id: string, value: unknown, options: AnswerOptions = {}): Run<State> {
    return this.answer(id, options, (approval) => {
      this.requireKind(approval, 'input');
      const schema = this.graph?.questions.get(approval.tool);
      const stored = this.stored(value, 'reply');
      if (schema) parsed(schema, stored, 'The reply');
      else if (typeof value !== 'string') throw new InputError('The reply must be a string.');
      return { decision: 'allow', value: stored };
    });
  }

  /** Goes on after a crash. Of a run that has ended or waits, it gives the result as it stands. */
  resume(id: string, options: CommandOptions = {}): Run<State> {
    return this.command(id, options, (session) => session.resume());
  }

  /** Takes up a graph that failed, met a limit or was cancelled, from the nodes that had not finished. */
  retry(id: string, options: CommandOptions = {}): Run<State> {
    return this.command(id, { signal: options.signal, starts: 'retry' }, (session) => {
      const { turn, graph, lastOutcome } = session.state;
      if (turn || lastOutcome?.status === 'done') return session.resume();
      if (!graph) throw new InputError(`Run ${id} has no graph to take up. Start another with run().`);
      return session.call('Retry the graph', { name: RETRY_GRAPH, args: {}, consented: true });
    });
  }

  /** Stops the work of this runner on it, and withdraws its requests. */
  cancel(id: string): Promise<RunResult<State>> {
    return this.command(id, {}, (session) => session.cancel());
  }

  /** How a run stands. Nothing is run. */
  get(id: string): Promise<RunResult<State>> {
    return this.command(id, {}, async () => {});
  }

  /** Every stored event of a run: its audit trail. */
  history(id: string): Promise<StoredEvent[]> {
    return this.runtime.store.read(checkedSessionId(id), 0);
  }

  /** The runs in the store, newest first. */
  list({ limit = 50 }: { limit?: number } = {}): Promise<SessionSummary[]> {
    return this.runtime.store.list({ limit });
  }

  /** Copies a run, or its first `turns`, under a new id, and gives that. What the original waits for stays with it. */
  async fork(id: string, options: { id?: string; turns?: number } = {}): Promise<string> {
    return (await import('../runtime/copy.js')).forkSession(this.runtime.store, id, options);
  }

  /** A run as JSON lines, which `import` and `armature sessions import` read. */
  async export(id: string): Promise<string> {
    const { exportSession } = await import('../runtime/archive.js');
    return (await exportSession(this.runtime.store, id)).join('');
  }

  /** Gives the ids of the runs that were not in the store yet. Their open requests ask again on `resume`. */
  async import(text: string): Promise<string[]> {
    const { importSessions } = await import('../runtime/archive.js');
    const added: string[] = [];
    for await (const { id, status } of importSessions(this.runtime.store, text.split('\n')))
      if (status === 'imported') added.push(id);
    return added;
  }

  async delete(id: string): Promise<void> {
    await this.cache?.clear();
    await clearPromptCache(this.env);
    await this.runtime.store.delete(checkedSessionId(id));
  }

  /** Closes the store. */
  close(): Promise<void> {
    return this.runtime.store.close();
  }

  private answer(id: string, options: AnswerOptions, answerTo: (approval: Approval) => Answer): Run<State> {
    return this.command(id, options, (session) => {
      const { request, by } = options;
      const [approval, other] = session.approvals.filter((each) => (request ?? each.id) === each.id);
      if (!approval)
        throw new InputError(`Run ${id} is not waiting for ${request ? `request ${request}` : 'an answer'}.`);
      if (other) {
        const all = session.approvals.map((each) => each.id).join(', ');
        throw new InputError(
          `Run ${id} has several requests: ${all}. Say which, as in { request: '${approval.id}' }.`,
        );
      }
      return session.answer(approval.id, answerTo(approval), by);
    });
  }

  private requireKind({ id, tool }: Approval, kind: 'approval' | 'input'): void {
    const isInput = this.graph?.questions.has(tool) ?? false;
    if (isInput === (kind === 'input')) return;
    throw new InputError(
      `Request ${id} is ${isInput ? 'a question. Use reply()' : 'an approval. Use approve()'}.`,
    );
  }

  private command(
    id: string,
    { signal, starts, isMadeUp }: CommandOptions & { starts?: 'run' | 'retry'; isMadeUp?: boolean },
    act: (session: Session) => Promise<unknown>,
  ): Run<State> {
    return streamed(async (begin) => {
      const use = this.inUse.get(id) ?? this.open(id);
      const { session } = use;
      this.inUse.set(id, use);
      use.commands++;
      // What goes wrong in cancelling goes wrong in the work too, and is thrown there.
      const cancel = (): void => void session.cancel().catch(() => {});
      try {
        if (!isMadeUp) await session.refresh();
        if (starts !== 'run' && session.state.counts.turns === 0)
          throw new InputError(`There is no run ${id} in this store.`);
        await this.requireOwn(session);
        signal?.throwIfAborted();
        signal?.addEventListener('abort', cancel);
        begin(session);
        if (starts && !session.isWorking) use.turnsSeen = session.state.counts.turns;
        await act(session);
        return this.resultOf(session);
      } finally {
        signal?.removeEventListener('abort', cancel);
        if (--use.commands === 0) this.inUse.delete(id);
      }
    });
  }

  /** A turn that another process started since this one looked must not be closed, or done a second time. */
  private open(id: string): Use {
    const onClaim = async (): Promise<void> => {
      const { turnsSeen } = use;
      use.turnsSeen = undefined;
      if (turnsSeen !== undefined && turnsSeen !== use.session.state.counts.turns)
        throw new SessionBusyError(id);
    };
    const use: Use = {
      session: Session.create(this.runtime, process.cwd(), undefined, { id, onClaim }),
      commands: 0,
    };
    return use;
  }

  /** Going on with the wrong agent or graph would fail the run, and lose what it waits for. */
  private async requireOwn({ id, state }: Session): Promise<void> {
    const names = (await this.runtime.agents()).map(({ name }) => name);
    const working = [...(state.turn?.runs.values() ?? [])].filter(({ outcome }) => !outcome);
    const stranger = working.find(({ agent }) => !names.includes(agent));
    if (stranger || (state.graph && !this.graph)) {
      throw new InputError(
        `Run ${id} is of another agent or graph. Go on with a runner of the one that started it.`,
      );
    }
    if (this.graph && state.graph) Progress.of(this.graph, state.graph);
  }

  private resultOf({ id, state, approvals }: Session): RunResult<State> {
    const { turn, lastOutcome, totals, graph: log } = state;
    const open = approvals.length > 0 ? 'waiting' : 'unfinished';
    const { status, text } = turn || !lastOutcome ? ({ status: open, text: '' } as const) : lastOutcome;
    const values = this.graph && log ? Progress.of(this.graph, log).state() : turn?.root.direct?.args;
    const cause = log?.cause;
    return {
      id,
      status,
      text,
      // A copy, since the run's own is frozen.
      state: (values && JSON.parse(JSON.stringify(values))) as State,
      requests: approvals.map((approval) =>
        requestOf(approval, this.graph?.questions.has(approval.tool) ?? false),
      ),
      usage: { ...totals },
      ...(cause !== undefined && { cause }),
    };
  }

  private stored(value: unknown, place: string): Json {
    return storable(value, place, (text) => this.runtime.redact(text, process.cwd()));
  }
}
