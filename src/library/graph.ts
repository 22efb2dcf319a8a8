import type { GraphDefinition } from '../runtime/graph/definition.js';
import { toMermaid } from '../runtime/graph/mermaid.js';
import type { Agent } from './agent.js';
import type { Schema } from './schema.js';
import type { AnyTool } from './tool.js';

/** What a runner needs of a graph. */
export interface GraphParts<Input> extends GraphDefinition {
  agents: readonly Agent[];
  tools: readonly AnyTool[];
  /** The schema of each input node's reply, by the name of the tool that asks for it. */
  questions: ReadonlyMap<string, Schema<unknown, unknown> | undefined>;
  firstState(input: Input): unknown;
}

/** A graph whose shape has been checked. It holds nothing of a run, so any number of runs can share it. */
export class Graph<State, Input = State> {
  /** For the compiler alone. */
  declare readonly types?: { state: State; input: Input };

  /** @internal */
  readonly parts: GraphParts<Input>;

  /** @internal */
  constructor(parts: GraphParts<Input>) {
    this.parts = parts;
  }

  toMermaid(): string {
    return toMermaid(this.parts.shape.diagram());
  }
}
