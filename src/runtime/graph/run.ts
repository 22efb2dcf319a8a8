import { setMaxListeners } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';
import { LimitError } from '../budget.js';
import { messageOf } from '../errors.js';
import type { JournalEvent, Outcome } from '../events.js';
import { advanceRun } from '../loop.js';
import type { Json } from '../model.js';
import { secretsOf } from '../secrets.js';
import type { CallState, GraphLog, RunState } from '../state.js';
import { WAITING, type Waiting } from '../tool.js';
import type { TurnContext } from '../turn.js';
import type { FunctionWork, GraphDefinition, Task, TaskWork, Values } from './definition.js';
import { runGraph } from './engine.js';
import { Progress, type Visit } from './progress.js';
import { START } from './shape.js';
import { isPlainObject, storable } from './values.js';

/** Nodes that never wait for anything would keep timers and signals from being heard. */
const LONGEST_STRETCH_MS = 20;

/** What was thrown is of use to a programmer, and cannot be stored. */
export type GraphOutcome = Outcome & { cause?: unknown };

/** A node's run ended badly, and its status becomes the graph's. */
class Stopped extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.text);
  }
}

/** Takes the graph as far as it can go from what the journal holds. */
export class GraphRun {
  private readonly progress: Progress;
  /** Other branches go on, so that their work is kept and timing does not decide which failure is told. */
  private readonly failures = new Map<Visit, GraphOutcome>();
  private restedAt = performance.now();

  constructor(
    private readonly turn: TurnContext,
    private readonly caller: CallState,
    private readonly graph: GraphDefinition,
    log: GraphLog,
  ) {
    this.progress = Progress.of(graph, log);
  }

  async advance(): Promise<GraphOutcome | Waiting> {
    const { turn, progress, failures } = this;
    // Each of many nodes side by side may listen, which is no leak.
    setMaxListeners(0, turn.signal);
    const waiting = await runGraph({
      ready: () => (turn.signal.aborted ? [] : progress.unfinished.filter((visit) => !failures.has(visit))),
      nextWake: turn.nextAnswer,
      advance: (visit) => this.visit(visit),
    });
    turn.signal.throwIfAborted();
    const [first] = [...failures].sort(([a], [b]) => progress.placeOf(a.node) - progress.placeOf(b.node));
    return waiting ?? first?.[1] ?? this.conclusion();
  }

  private async visit(visit: Visit): Promise<Waiting | undefined> {
    try {
      const returned = await this.carryOut(visit);
      if (returned === WAITING) return WAITING;
      this.record(visit, returned ?? {});
    } catch (error) {
      const where = visit.node === START ? 'START' : `Node "${visit.node}"`;
      this.failures.set(visit, this.failure(error, `${where}: `));
    }
    if (performance.now() - this.restedAt > LONGEST_STRETCH_MS) {
      await nextTick();
      this.restedAt = performance.now();
    }
    return undefined;
  }

  private conclusion(): GraphOutcome {
    const state = this.progress.state();
    const { fault } = this.progress;
    if (fault) return this.failure(fault);
    try {
      return { status: 'done', text: this.graph.conclude(state) };
    } catch (error) {
      return this.failure(error);
    }
  }

  private failure(error: unknown, where = ''): GraphOutcome {
    const text = this.redact(where + messageOf(error));
    if (error instanceof Stopped) return { status: error.outcome.status, text };
    return { status: error instanceof LimitError ? 'limit' : 'failed', text, cause: error };
  }

  private record({ node, state }: Visit, returned: unknown): void {
    if (!isPlainObject(returned))
      throw new TypeError('It must return an object of the keys to change, or nothing.');
    for (const key of this.graph.reducers.keys()) {
      if (returned[key] !== state[key] || typeof state[key] !== 'object' || !state[key]) continue;
      throw new Error(
        `It returned "${key}" as it was, which its reducer would add again. Return only what is new.`,
      );
    }
    const update = storable(returned, 'update', this.redact) as Record<string, Json>;
    this.graph.checkUpdate(update);
    const result = { type: 'node_finished', node, update, next: this.route(node, state, update) } as const;
    this.turn.journal.appendSoon(result);
    this.progress.accept(result);
  }

  private carryOut(visit: Visit): Promise<unknown> | undefined {
    const work = this.graph.nodes.get(visit.node)?.work;
    return work && ('run' in work ? this.runFunction(visit, work) : this.runTask(visit, work));
  }

  private async runFunction({ node, number, state }: Visit, work: FunctionWork): Promise<unknown> {
    const { journal, signal } = this.turn;
    journal.emit({ type: 'node_started', node, visit: number });
    await journal.flush();
    return work.run(state, { signal, visit: number, key: `${journal.sessionId}/${node}/${number}` });
  }

  private async runTask({ node, number, state }: Visit, work: TaskWork): Promise<unknown> {
    const { turn } = this;
    const { journal } = turn;
    const runId = `${node}#${number}`;
    if (!turn.state.runs.has(runId)) {
      journal.emit({ type: 'node_started', node, visit: number });
      journal.appendSoon(this.opening(node, runId, work.open(state)));
    }
    const run = turn.state.runs.get(runId) as RunState;
    // A call stores its own start.
    if (!run.direct) await journal.flush();
    const outcome = await advanceRun(turn, run);
    if (outcome === WAITING) return WAITING;
    turn.signal.throwIfAborted();
    if (outcome.status === 'done') return work.update(outcome.text, state);
    if (!work.otherwise) throw new Stopped(outcome);
    const rejected = outcome.status === 'cancelled';
    return work.otherwise({ rejected, reason: run.objections.at(-1) ?? outcome.text }, state);
  }

  private opening(node: string, runId: string, task: Task): JournalEvent {
    if ('agent' in task) {
      if (typeof task.input !== 'string') throw new TypeError('Its prompt must return a string, at once.');
      return { type: 'run_started', node, runId, agent: task.agent, input: this.redact(task.input) };
    }
    const id = `c${this.turn.journal.state.counts.calls + 1}`;
    // The pipeline unseals arguments, so text that only looks sealed must be marked as such.
    const { mask, seal } = secretsOf(this.turn);
    const args = storable(task.args, 'args', (text) => seal(mask(text)));
    const call = { id, name: task.tool, args, consented: false };
    return { type: 'run_started', node, runId, agent: this.caller.run.agent, call };
  }

  /** The choice is stored with the update, so a router is never asked twice. */
  private route(node: string, before: Values, update: Values): string[] | undefined {
    const { progress } = this;
    const router = this.graph.exits.get(node)?.router;
    if (!router) return undefined;
    const state = progress.lineages.merged(before, update);
    const choice = router.choose(state, { visits: (name) => progress.visitsOf(name) });
    if (choice instanceof Promise)
      throw new Error('Its router is async. Do the waiting in the node, and route on what that wrote.');
    const chosen: string[] = Array.isArray(choice) ? [...choice] : [choice];
    for (const name of chosen) {
      if (router.targets.includes(name)) continue;
      throw new Error(`Its router chose "${name}", which is not one of ${router.targets.join(', ')}.`);
    }
    return chosen;
  }

  private readonly redact = (text: string): string =>
    this.turn.runtime.redact(text, this.turn.journal.state.folder);
}
