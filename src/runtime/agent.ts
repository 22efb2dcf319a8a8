import * as z from 'zod';
import type { Message, ToolSpec } from './model.js';
import type { Tool } from './tool.js';

export interface Agent {
  name: string;
  /** What it is for, as the planner and the user read it. */
  description: string;
  /** Holds nothing that changes between requests, so that providers can cache it. */
  system: string;
  tools: readonly Tool[];
  toolbox?: Toolbox;
  /** Facts of the moment, such as the project's outline, placed ahead of the message that starts a run. */
  context?(folder: string, task?: string): string | Promise<string>;
  /** What it lacks just now, such as a key or a server, and how to supply that. */
  lacks?(): string | undefined;
  /** What takes the place of its own parts on a small model. `told` is what its run has been asked. */
  small?(folder: string, told?: string): Promise<SmallForm>;
  /** What the model reads in place of the run's messages. */
  shown?(messages: readonly Message[], turn: { text: string }): Message[];
  /** It may not answer before it has used a tool, since it would make the result up. */
  callsFirst?: boolean;
}

/** Its tools keep their names, and take the same arguments as the full ones, so the model can change mid-turn. */
export type SmallForm = Pick<Agent, 'system' | 'tools' | 'context' | 'shown' | 'callsFirst'>;

/** A specialist's tools that are known only once a run starts, such as those of a server. */
export interface Toolbox {
  /** Both parts are stored with the run, so its requests never change. It returns early when interrupted. */
  open(folder: string, signal: AbortSignal): Promise<{ context: string; tools: ToolSpec[] }>;
  /** The tool behind a name that `open` gave, maybe in another process. */
  tool(name: string): Tool;
}

const specs = new WeakMap<Agent, ToolSpec[]>();

export function toolSpecs(agent: Agent): ToolSpec[] {
  const known = specs.get(agent) ?? agent.tools.map(toSpec);
  specs.set(agent, known);
  return known;
}

function toSpec({ name, description, schema, parameters: shown }: Tool): ToolSpec {
  return { name, description, parameters: shown ?? parametersOf(schema) };
}

export function parametersOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
  return parameters;
}
