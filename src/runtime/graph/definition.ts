import type { Json } from '../model.js';
import type { Shape, ShapeNode } from './shape.js';

export type Values = Readonly<Record<string, Json>>;

export interface NodeContext {
  /** Aborted when the run is cancelled. */
  signal: AbortSignal;
  /** Which visit to this node it is, from 1. */
  visit: number;
  /** The same when this visit is repeated after a crash, and otherwise unique: fit for an idempotency key. */
  key: string;
}

/** Why a call gave no result. */
export interface Setback {
  /** By a person or a rule. Otherwise the call failed. */
  rejected: boolean;
  /** The person's own, if they gave one. */
  reason: string;
}

export interface RouterContext<Name extends string = string> {
  /** How often each node has run so far. */
  visits(node: Name): number;
}

export interface FunctionWork {
  run(state: Values, context: NodeContext): unknown;
}

/** For an agent, or one call of a tool of the graph's own agent. */
export type Task = { agent: string; input: string } | { tool: string; args: unknown };

export interface TaskWork {
  open(state: Values): Task;
  update(answer: string, state: Values): unknown;
  otherwise?: ((setback: Setback, state: Values) => unknown) | undefined;
}

/** How a node comes by its update. */
export type NodeWork = FunctionWork | TaskWork;

export interface GraphNode extends ShapeNode {
  work: NodeWork;
}

export interface Exits {
  always: string[];
  router?: { targets: readonly string[]; choose(state: Values, context: RouterContext): unknown };
}

export interface GraphDefinition {
  shape: Shape;
  /** In the order in which they were added, which is the order in which updates are merged. */
  nodes: ReadonlyMap<string, GraphNode & { place: number }>;
  /** Of START too. */
  exits: ReadonlyMap<string, Exits>;
  reducers: ReadonlyMap<string, (current: Json, update: Json) => Json>;
  /** Throws if the update does not fit the state's schema. */
  checkUpdate(update: Values): void;
  /** The answer of a finished run. Throws if the state does not fit its schema. */
  conclude(state: Values): string;
}
