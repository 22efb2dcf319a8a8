import type { NodeContext, Setback } from '../runtime/graph/definition.js';
import type { Schema } from './schema.js';

/** The keys to change. A key with a reducer is merged, any other is replaced, and the rest stay. */
// biome-ignore lint/suspicious/noConfusingVoidType: a node that changes nothing needs no return
export type Update<State> = Partial<State> | void;

/** Each merges an update into the current value, and returns a new one. It runs again on resume, so it must be pure. */
export type Reducers<State> = {
  [Key in keyof State]?: (
    current: Exclude<State[Key], undefined>,
    update: Exclude<State[Key], undefined>,
  ) => State[Key];
};

export type NodeFunction<State> = (
  state: Readonly<State>,
  context: NodeContext,
) => Update<State> | Promise<Update<State>>;

export interface NodeOptions {
  /** How often it may run. Every loop needs a node that has this; going past it ends the run with status `limit`. */
  maxVisits?: number;
}

export interface AgentNode<State> extends NodeOptions {
  /** The agent's task. Each visit starts a conversation of its own. */
  prompt(state: Readonly<State>): string;
  update(answer: string, state: Readonly<State>): Update<State>;
}

export interface ToolNode<State, Input, Result> extends NodeOptions {
  args(state: Readonly<State>): Input;
  /** The result has been through JSON. */
  update?(result: Result, state: Readonly<State>): Update<State>;
  /** Without it, a call that fails or is rejected ends the run. */
  otherwise?(setback: Setback, state: Readonly<State>): Update<State>;
}

export interface InputNode<State, Reply> extends NodeOptions {
  question(state: Readonly<State>): string;
  /** Without it, the reply must be a string. */
  schema?: Schema<Reply, unknown>;
  update(reply: Reply, state: Readonly<State>): Update<State>;
}

export interface WorkerNode extends NodeOptions {
  /** As in `new URL('./primes.js', import.meta.url)`, or an absolute path. */
  module: URL | string;
  /** A function from a copy of the state to an update. Left out, it is the default export. */
  export?: string;
}
