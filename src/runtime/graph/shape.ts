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

/** Which node leads to which. It cannot be made with a fault, and names all faults at once. */
export class Shape {
  private readonly targets = new Map<string, string[]>();
  /** Rises along every edge except those that close a loop. */
  private readonly rank: Map<string, number>;
  private readonly reached = new Map<string, { byAnyEdge: Set<string>; withoutLooping: Set<string> }>();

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
  }

  /** A join waits for every branch that can still arrive, but not for the next pass of its own loop. */
  waitsFor(node: string, other: string): boolean {
    if (node === other) return false;
    const { byAnyEdge, withoutLooping } = this.reachOf(other);
    return withoutLooping.has(node) || (byAnyEdge.has(node) && !this.reachOf(node).byAnyEdge.has(other));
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

  private reachOf(node: string): { byAnyEdge: Set<string>; withoutLooping: Set<string> } {
    const rankOf = (name: string): number => this.rank.get(name) ?? 0;
    const onward = (name: string): string[] => this.next(name).filter((to) => rankOf(to) > rankOf(name));
    const known = this.reached.get(node) ?? {
      byAnyEdge: new Set(walk([node], this.next).order),
      withoutLooping: new Set(walk([node], onward).order),
    };
    this.reached.set(node, known);
    return known;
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
