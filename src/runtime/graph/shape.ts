import { InputError } from '../errors.js';
import type { Diagram } from './mermaid.js';

/** Where a run enters a graph. */
export const START = '__start__';
/** Where a branch of a run leaves it. */
export const END = '__end__';

export interface ShapeNode {
  name: string;
  maxVisits?: number | undefined;
}

/** A `chosen` edge is taken only when its router says so. */
export type Edge = Diagram['edges'][number];

/** With a node's name, the stop where a pass of the loop that it begins is gathered before the next. */
const AGAIN = '\0again ';

/** Which node leads to which. It cannot be made with a fault, and names all faults at once. */
export class Shape {
  private readonly targets = new Map<string, string[]>();
  /** Rises along every edge except those that close a loop. */
  private readonly rank: Map<string, number>;
  /** By stop: those with an edge to it. */
  private readonly sources = new Map<string, string[]>();
  /** The nodes of each loop, by the first of them. */
  private readonly loops = new Map<string, Set<string>>();
  private readonly leading = new Map<string, string[]>();

  constructor(
    private readonly nodes: readonly ShapeNode[],
    private readonly edges: readonly Edge[],
    otherFaults: readonly string[] = [],
  ) {
    for (const name of [START, END, ...nodes.map((node) => node.name)]) this.targets.set(name, []);
    for (const { from, to } of edges) this.targets.get(from)?.push(to);
    this.rank = new Map(walk([START], this.next).order.map((name, index) => [name, index]));
    const misnamed = this.nameFaults();
    const faults = [...otherFaults, ...(misnamed.length > 0 ? misnamed : this.pathFaults())];
    if (faults.length > 0) throw new InputError(`The graph cannot run:\n- ${faults.join('\n- ')}`);
    for (const { from, to } of edges) this.link(from, this.stopOf(from, to));
    for (const { name } of nodes) if (this.sources.has(AGAIN + name)) this.link(AGAIN + name, name);
  }

  /** Where a branch waits that takes this edge: at its target, unless it goes round a loop. */
  stopOf(from: string, to: string): string {
    return this.rankOf(to) > this.rankOf(from) ? to : AGAIN + to;
  }

  /** The first node of the loop whose passes end at this stop. */
  loopRepeatedAt(stop: string): string | undefined {
    return stop.startsWith(AGAIN) ? stop.slice(AGAIN.length) : undefined;
  }

  /** The stops from which a branch can arrive at this one, except by another pass of a loop that this one is in. */
  leadingTo(stop: string): readonly string[] {
    const node = this.loopRepeatedAt(stop) ?? stop;
    const back = (name: string): string[] =>
      (this.sources.get(name) ?? []).filter((from) => from !== AGAIN + name || !this.loopOf(name).has(node));
    const known = this.leading.get(stop) ?? walk([stop], back).order.slice(1);
    this.leading.set(stop, known);
    return known;
  }

  diagram(): Diagram {
    const ends = this.nodes.filter(({ name }) => this.next(name).length === 0);
    return {
      nodes: [
        { id: START, label: 'start', terminal: true },
        ...this.nodes.map(({ name, maxVisits }) => ({
          id: name,
          label: maxVisits ? `${name} (at most ${maxVisits}×)` : name,
        })),
        { id: END, label: 'end', terminal: true },
      ],
      edges: [...this.edges, ...ends.map(({ name }) => ({ from: name, to: END }))],
    };
  }

  private readonly next = (name: string): string[] => this.targets.get(name) ?? [];

  private rankOf(name: string): number {
    return this.rank.get(name) ?? 0;
  }

  private link(from: string, stop: string): void {
    const sources = this.sources.get(stop) ?? [];
    sources.push(from);
    this.sources.set(stop, sources);
  }

  /** Whatever is ranked before `first` belongs to a loop further out, or to none. */
  private loopOf(first: string): Set<string> {
    const known = this.loops.get(first);
    if (known) return known;
    const onward = (name: string): string[] =>
      this.next(name).filter((to) => this.rankOf(to) >= this.rankOf(first));
    const reached = new Set(walk([first], onward).order);
    const back = (name: string): string[] =>
      [name, AGAIN + name]
        .flatMap((stop) => this.sources.get(stop) ?? [])
        .filter((from) => reached.has(from));
    const loop = new Set(walk([first], back).order);
    this.loops.set(first, loop);
    return loop;
  }

  private nameFaults(): string[] {
    const taken = new Set([START, END]);
    const faults: string[] = [];
    for (const { name, maxVisits = 1 } of this.nodes) {
      if (taken.has(name)) faults.push(`The name "${name}" is taken. Give each node its own.`);
      if (!Number.isInteger(maxVisits) || maxVisits < 1)
        faults.push(`maxVisits of "${name}" must be a whole number above zero.`);
      taken.add(name);
    }
    const known = this.nodes.map(({ name }) => name).join(', ');
    for (const name of new Set(this.edges.flatMap(({ from, to }) => [from, to]))) {
      if (!taken.has(name)) faults.push(`There is no node "${name}". The nodes are: ${known}.`);
    }
    if (this.edges.some(({ from, to }) => from === END || to === START))
      faults.push('No edge can leave END or lead to START.');
    return faults;
  }

  private pathFaults(): string[] {
    if (this.next(START).length === 0)
      return ['Nothing leaves START. Add an edge from it to the first node.'];
    const names = this.nodes.map(({ name }) => name);
    const unreached = names.filter((name) => !this.rank.has(name));
    const unbounded = new Set(this.nodes.filter(({ maxVisits }) => !maxVisits).map(({ name }) => name));
    const { loop } = walk([...unbounded], (name) => this.next(name).filter((to) => unbounded.has(to)));
    const always = new Map(names.map((name): [string, string[]] => [name, []]));
    for (const { from, to, chosen } of this.edges) if (!chosen) always.get(from)?.push(to);
    const endless = walk(names, (name) => always.get(name) ?? []).loop;
    return [
      ...unreached.map((name) => `Nothing leads from START to "${name}". Add an edge, or remove the node.`),
      ...(loop ? [`The loop ${loop.join(' → ')} has no bound. Give one of its nodes maxVisits.`] : []),
      ...(endless ? [`The loop ${endless.join(' → ')} has no way out. Make one of its edges a router.`] : []),
    ];
  }
}

/** All that can be reached, each before what it leads to except round a loop, and the first loop met. No recursion, as a chain can be long. */
function walk(starts: string[], next: (name: string) => string[]): { order: string[]; loop?: string[] } {
  const left = new Set<string>();
  const entered = new Set<string>();
  const path = [{ name: '', onward: starts.values() }];
  let loop: string[] | undefined;
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const { value: name } = top.onward.next();
    if (name === undefined) {
      path.pop();
      if (path.length > 0) left.add(top.name);
    } else if (!entered.has(name)) {
      entered.add(name);
      path.push({ name, onward: next(name).values() });
    } else if (!left.has(name) && !loop) {
      const names = path.map((step) => step.name);
      loop = [...names.slice(names.lastIndexOf(name)), name];
    }
  }
  return { order: [...left].reverse(), loop };
}
