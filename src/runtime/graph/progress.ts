import { LimitError } from '../budget.js';
import { InputError, messageOf } from '../errors.js';
import type { NodeResult } from '../events.js';
import type { Json } from '../model.js';
import type { GraphLog } from '../state.js';
import { counted } from '../text.js';
import type { GraphDefinition, Values } from './definition.js';
import { END, START } from './shape.js';
import { frozen } from './values.js';

/** For each key without a reducer, the number of the latest write on the paths that led here. */
type Seen = ReadonlyMap<string, number>;

const folded = new WeakMap<GraphLog, Progress>();

export interface Visit {
  node: string;
  number: number;
  seen: Seen;
}

/**
 * Where a run of a graph stands, folded from its nodes' results. It goes in rounds: the nodes of a round all read one
 * state, and their updates are merged in the order of the nodes, so the order in which they finish changes nothing.
 */
export class Progress {
  state: Values;
  /** Why the run can go no further. */
  fault: Error | undefined;
  private readonly open = new Map<string, Visit>([[START, { node: START, number: 1, seen: new Map() }]]);
  private finished: (NodeResult & { seen: Seen })[] = [];
  /** Nodes that an edge has reached, and that have not joined a round yet. */
  private readonly due = new Map<string, Seen>();
  private readonly visits = new Map<string, number>();
  private readonly lastWrites = new Map<string, { node: string; number: number }>();

  private accepted = 0;
  /** A router reads the state that its round will end with, unless other nodes share the round. */
  private lastMerge: { state: Values; update: Values; merged: Values } | undefined;

  /** Throws InputError if the log is not of this graph. */
  static of(graph: GraphDefinition, log: GraphLog): Progress {
    const known = folded.get(log);
    const isCurrent = known?.graph === graph && known.accepted === log.results.length;
    const progress = isCurrent ? known : new Progress(graph, log);
    folded.set(log, progress);
    return progress;
  }

  private constructor(
    private readonly graph: GraphDefinition,
    log: GraphLog,
  ) {
    const lost = log.nodes.find((name) => !graph.nodes.has(name));
    if (lost) throw changed(`it had a node "${lost}"`);
    this.state = frozen(log.input as Values);
    if (!graph.exits.get(START)?.router) this.accept({ node: START, update: {} });
    this.accepted = 0;
    for (const result of log.results) this.accept(result);
    const astray = [...log.runs.keys()].find((node) => !this.open.has(node));
    if (astray) throw misplaced(astray);
  }

  /** The visits of this round that have no result yet. */
  get unfinished(): Visit[] {
    return [...this.open.values()];
  }

  visitsOf(node: string): number {
    return this.visits.get(node) ?? 0;
  }

  accept(result: NodeResult): void {
    const visit = this.open.get(result.node);
    if (!visit) throw misplaced(result.node);
    const lost = result.next?.find((name) => name !== END && !this.graph.nodes.has(name));
    if (lost) throw changed(`it went on to "${lost}"`);
    this.open.delete(result.node);
    this.accepted++;
    this.finished.push({ node: result.node, update: result.update, next: result.next, seen: visit.seen });
    if (this.open.size > 0) return;
    try {
      this.mergeRound();
      this.openRound();
    } catch (error) {
      this.fault = error instanceof Error ? error : new Error(messageOf(error));
    }
  }

  merged(state: Values, update: Values): Values {
    const last = this.lastMerge;
    if (last?.state === state && last.update === update) return last.merged;
    const next = { ...state };
    for (const [key, value] of Object.entries(frozen(update))) {
      const current = state[key];
      next[key] = current === undefined ? value : this.reduced(key, current, value);
    }
    this.lastMerge = { state, update, merged: Object.freeze(next) };
    return next;
  }

  private reduced(key: string, current: Json, update: Json): Json {
    const reducer = this.graph.reducers.get(key);
    try {
      return reducer ? frozen(reducer(current, update), current) : update;
    } catch (cause) {
      throw new Error(`The reducer of "${key}" failed: ${messageOf(cause)}`, { cause });
    }
  }

  private mergeRound(): void {
    const round = this.finished.sort((a, b) => this.placeOf(a.node) - this.placeOf(b.node));
    this.finished = [];
    let { state } = this;
    for (const { node, seen: before, update, next = [] } of round) {
      const seen = this.noteWrites(node, before, update);
      state = this.merged(state, update);
      for (const target of [...(this.graph.exits.get(node)?.always ?? []), ...next]) {
        if (target !== END) this.due.set(target, latest(seen, this.due.get(target)));
      }
    }
    this.state = state;
  }

  /** A node that overwrites what another branch wrote, in this round or an earlier one, would lose it unnoticed. */
  private noteWrites(node: string, before: Seen, update: Values): Seen {
    const seen = new Map(before);
    for (const key of Object.keys(update)) {
      if (this.graph.reducers.has(key)) continue;
      const last = this.lastWrites.get(key);
      if (last && last.number !== seen.get(key)) {
        throw new Error(
          `"${last.node}" and "${node}" run side by side, and both write "${key}". Give that key a reducer, or let each write its own.`,
        );
      }
      const number = (last?.number ?? 0) + 1;
      this.lastWrites.set(key, { node, number });
      seen.set(key, number);
    }
    return seen;
  }

  private openRound(): void {
    const { shape, nodes } = this.graph;
    const due = [...this.due].sort(([a], [b]) => this.placeOf(a) - this.placeOf(b));
    const round = due.filter(([node]) => !due.some(([other]) => shape.waitsFor(node, other)));
    for (const [node] of round) {
      const { maxVisits = Number.POSITIVE_INFINITY } = nodes.get(node) ?? {};
      if (this.visitsOf(node) < maxVisits) continue;
      throw new LimitError(
        `"${node}" has run ${counted(maxVisits, 'time')}, which is its maxVisits. Raise that, or leave the loop sooner.`,
      );
    }
    for (const [node, seen] of round) {
      const number = this.visitsOf(node) + 1;
      this.visits.set(node, number);
      this.due.delete(node);
      this.open.set(node, { node, number, seen });
    }
  }

  private placeOf(node: string): number {
    return this.graph.nodes.get(node)?.place ?? 0;
  }
}

function latest(seen: Seen, other: Seen | undefined): Seen {
  if (!other) return seen;
  const both = new Map(seen);
  for (const [key, number] of other) both.set(key, Math.max(number, seen.get(key) ?? 0));
  return both;
}

function misplaced(node: string): InputError {
  return changed(`"${node}" ran where this graph does not run it`);
}

function changed(how: string): InputError {
  return new InputError(
    `The run was started by another graph: ${how}. Go on with the graph that started it.`,
  );
}
