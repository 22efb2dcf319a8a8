import { messageOf } from '../errors.js';
import type { Json } from '../model.js';
import type { GraphDefinition, Values } from './definition.js';
import { append, frozen } from './values.js';

/** One visit's update. `depth` counts the visits on the longest path to it, and `place` is its node's. */
export interface Write {
  update: Values;
  depth: number;
  place: number;
}

/** The writes that lead to a point of a run, the latest first. Branches share what they have in common. */
export interface Lineage {
  readonly last: { write: Write; before: Lineage } | undefined;
  readonly length: number;
  /** Dropped once no branch needs it, and worked out again if one does after all. */
  state: Values | undefined;
}

/** Works out the state that each branch sees. It follows from the shape of the run, and never from its timing. */
export class Lineages {
  readonly first: Lineage;
  /** A router reads the state that its node then hands on. */
  private lastMerge: { state: Values; update: Values; merged: Values } | undefined;

  constructor(
    private readonly reducers: GraphDefinition['reducers'],
    input: Values,
  ) {
    this.first = { last: undefined, length: 0, state: frozen(input) };
  }

  extended(before: Lineage, write: Write): Lineage {
    const state = this.merged(this.stateOf(before), write.update);
    return { last: { write, before }, length: before.length + 1, state };
  }

  /** Takes each write once, the shallowest first. It costs only as much as the branches differ. */
  joined(branches: readonly Lineage[]): Lineage {
    const heads = new Set(branches);
    const writes = new Set<Write>();
    for (let length = Math.max(...branches.map((each) => each.length)); heads.size > 1; length--) {
      for (const head of heads) {
        if (head.length !== length || !head.last) continue;
        heads.delete(head);
        heads.add(head.last.before);
        writes.add(head.last.write);
      }
    }
    const [shared = this.first] = heads;
    return [...writes]
      .sort((a, b) => a.depth - b.depth || a.place - b.place)
      .reduce((lineage, write) => this.extended(lineage, write), shared);
  }

  stateOf(lineage: Lineage): Values {
    const updates: Values[] = [];
    let known = lineage;
    for (; !known.state && known.last; known = known.last.before) updates.push(known.last.write.update);
    return updates.reduceRight((state, update) => this.merged(state, update), known.state as Values);
  }

  /** For the only branch at work: a long loop would otherwise hold a state for each of its steps. */
  forgetBefore({ last }: Lineage): void {
    for (let past = last?.before; past?.last && past.state; past = past.last.before) past.state = undefined;
  }

  merged(state: Values, update: Values): Values {
    const last = this.lastMerge;
    if (last?.state === state && last.update === update) return last.merged;
    const next: Record<string, Json> = Object.assign({}, state);
    for (const key of Object.keys(frozen(update))) {
      next[key] = this.reduced(key, Object.hasOwn(state, key) ? state[key] : undefined, update[key] as Json);
    }
    this.lastMerge = { state, update, merged: Object.freeze(next) };
    return next;
  }

  private reduced(key: string, current: Json | undefined, update: Json): Json {
    const reducer = this.reducers.get(key);
    try {
      // All that it joins is frozen already, which spares a look at each item of a long list.
      if (reducer === (append as unknown))
        return Object.freeze(append((current ?? []) as Json[], update as Json[])) as Json;
      return reducer && current !== undefined ? frozen(reducer(current, update), current) : update;
    } catch (cause) {
      throw new Error(`The reducer of "${key}" failed: ${messageOf(cause)}`, { cause });
    }
  }
}
