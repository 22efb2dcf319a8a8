import { LimitError } from '../budget.js';
import { InputError, messageOf } from '../errors.js';
import type { NodeResult } from '../events.js';
import type { GraphLog } from '../state.js';
import { counted } from '../text.js';
import type { GraphDefinition, Values } from './definition.js';
import { type Lineage, Lineages } from './lineage.js';
import { END, START } from './shape.js';

/** For each key without a reducer, the number of the latest write on the paths that led here. */
type Seen = ReadonlyMap<string, number>;

/** What travels along an edge. */
interface Branch {
  lineage: Lineage;
  seen: Seen;
  depth: number;
}

export interface Visit extends Branch {
  node: string;
  number: number;
  state: Values;
}

/**
 * Where a run of a graph stands, folded from its nodes' results. A node starts as soon as nothing more can arrive at it,
 * and reads only the updates of the nodes that led to it, so the order in which branches finish changes nothing.
 */
export class Progress {
  /** Why no further node can start. */
  fault: Error | undefined;
  readonly lineages: Lineages;
  private readonly open = new Map<string, Visit>();
  /** What has arrived at each stop that has not been passed yet. */
  private readonly due = new Map<string, Branch[]>();
  private readonly ended: Branch[] = [];
  private readonly visits = new Map<string, number>();
  private readonly lastWrites = new Map<string, { node: string; number: number }>();
  private accepted = 0;

  /** Throws InputError if the log is not of this graph. */
  static of(graph: GraphDefinition, log: GraphLog): Progress {
    const known = log.progress;
    const isCurrent = known?.graph === graph && known.accepted === log.results.length;
    log.progress = isCurrent ? known : new Progress(graph, log);
    return log.progress;
  }

  private constructor(
    private readonly graph: GraphDefinition,
    log: GraphLog,
  ) {
    const lost = log.nodes.find((name) => !graph.nodes.has(name));
    if (lost) throw changed(`it had a node "${lost}"`);
    this.lineages = new Lineages(graph.reducers, log.input as Values);
    this.start(START, [{ lineage: this.lineages.first, seen: new Map(), depth: 0 }]);
    if (!graph.exits.get(START)?.router) this.accept({ node: START, update: {} });
    this.accepted = 0;
    for (const result of log.results) this.accept(result);
    const astray = [...log.runs.keys()].find((node) => !this.open.has(node));
    if (astray) throw misplaced(astray);
  }

  /** The visits that have started and have no result yet. */
  get unfinished(): Visit[] {
    return [...this.open.values()];
  }

  /** With every update so far. If a reducer cannot join the branches, that is a fault, and it is one branch's. */
  state(): Values {
    const { lineages } = this;
    const branches = [...this.ended, ...this.open.values(), ...[...this.due.values()].flat()];
    try {
      return lineages.stateOf(lineages.joined(branches.map(({ lineage }) => lineage)));
    } catch (error) {
      this.stop(error);
      return lineages.stateOf(branches[0]?.lineage ?? lineages.first);
    }
  }

  visitsOf(node: string): number {
    return this.visits.get(node) ?? 0;
  }

  placeOf(node: string): number {
    return this.graph.nodes.get(node)?.place ?? 0;
  }

  accept({ node, update, next = [] }: NodeResult): void {
    const visit = this.open.get(node);
    if (!visit) throw misplaced(node);
    const lost = next.find((name) => name !== END && !this.graph.nodes.has(name));
    if (lost) throw changed(`it went on to "${lost}"`);
    this.open.delete(node);
    this.accepted++;
    try {
      const branch = this.after(visit, update);
      const targets = [...(this.graph.exits.get(node)?.always ?? []), ...next].filter((name) => name !== END);
      if (targets.length === 0) this.ended.push(branch);
      for (const target of targets) this.arrive(this.graph.shape.stopOf(node, target), [branch]);
      if (!this.fault) this.passStops();
    } catch (error) {
      this.ended.push(visit);
      this.stop(error);
    }
  }

  private stop(error: unknown): void {
    this.fault ??= error instanceof Error ? error : new Error(messageOf(error));
  }

  private after({ node, lineage, seen, depth }: Visit, update: Values): Branch {
    return {
      seen: this.noteWrites(node, seen, update),
      lineage: this.lineages.extended(lineage, { update, depth, place: this.placeOf(node) }),
      depth: depth + 1,
    };
  }

  /** A node that overwrites what another branch wrote would lose it unnoticed. */
  private noteWrites(node: string, before: Seen, update: Values): Seen {
    const keys = Object.keys(update).filter((key) => !this.graph.reducers.has(key));
    if (keys.length === 0) return before;
    const seen = new Map(before);
    for (const key of keys) {
      const last = this.lastWrites.get(key);
      if (last && last.number !== seen.get(key)) {
        const [one, other] = [last.node, node].sort((a, b) => this.placeOf(a) - this.placeOf(b));
        throw new Error(
          `"${one}" and "${other}" run side by side, and both write "${key}". Give that key a reducer, or let each write its own.`,
        );
      }
      const number = (last?.number ?? 0) + 1;
      this.lastWrites.set(key, { node, number });
      seen.set(key, number);
    }
    return seen;
  }

  private arrive(stop: string, branches: Branch[]): void {
    const earlier = this.due.get(stop);
    if (earlier) earlier.push(...branches);
    else this.due.set(stop, branches);
  }

  private passStops(): void {
    const { shape } = this.graph;
    for (const [stop, branches] of this.due) {
      const isAlone = this.open.size + this.due.size === 1;
      if (!isAlone && this.isHeld(stop)) continue;
      const loop = shape.loopRepeatedAt(stop);
      if (loop === undefined) this.start(stop, branches, isAlone);
      // The node is added to the map, so this very loop comes to it.
      else this.arrive(loop, branches);
      this.due.delete(stop);
    }
  }

  private isHeld(stop: string): boolean {
    return this.graph.shape.leadingTo(stop).some((other) => this.open.has(other) || this.due.has(other));
  }

  private start(node: string, branches: Branch[], isAlone = false): void {
    const number = this.visitsOf(node) + 1;
    const { maxVisits = number } = this.graph.nodes.get(node) ?? {};
    if (number > maxVisits) {
      throw new LimitError(
        `"${node}" has run ${counted(maxVisits, 'time')}, which is its maxVisits. Raise that, or leave the loop sooner.`,
      );
    }
    const { lineage, seen, depth } = branches.length > 1 ? this.joined(branches) : (branches[0] as Branch);
    this.open.set(node, { node, number, lineage, seen, depth, state: this.lineages.stateOf(lineage) });
    this.visits.set(node, number);
    if (isAlone) this.lineages.forgetBefore(lineage);
  }

  private joined(branches: Branch[]): Branch {
    const seen = new Map<string, number>();
    for (const branch of branches)
      for (const [key, number] of branch.seen) seen.set(key, Math.max(number, seen.get(key) ?? 0));
    const lineage = this.lineages.joined(branches.map((branch) => branch.lineage));
    return { lineage, seen, depth: Math.max(...branches.map(({ depth }) => depth)) };
  }
}

function misplaced(node: string): InputError {
  return changed(`"${node}" ran where this graph does not run it`);
}

function changed(how: string): InputError {
  return new InputError(
    `The run was started by another graph: ${how}. Go on with the graph that started it.`,
  );
}
