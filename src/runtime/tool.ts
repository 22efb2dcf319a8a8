import type * as z from 'zod';
import type { Display } from './display.js';
import type { Preview } from './preview.js';
import type { CallState } from './state.js';
import type { TurnContext } from './turn.js';

/** Returned by work that can go no further until a person answers. */
export const WAITING = Symbol('waiting');
export type Waiting = typeof WAITING;

export interface ToolContext {
  /** The folder that the session works in. */
  folder: string;
  signal: AbortSignal;
  /** What the tool is doing now, in a few words. */
  onStatus(text: string): void;
  /** A piece of the tool's live output. */
  onOutput(text: string): void;
  /** In `execute`: who approved this very call, unless a mode or a rule let it run. */
  approvedBy?: string | undefined;
  /** For the runtime's own tools, which run agents or read the journal. */
  turn: TurnContext;
  call: CallState;
}

export interface ToolOutput {
  text: string;
  failed?: boolean;
  /** Shown to the user and stored. No model reads it. */
  display?: Display;
  /** Moves the session to another folder. */
  folder?: string;
  /** Ends the calling run with this answer, with no further model call. */
  answer?: string;
}

export interface Prepared<Data> {
  preview: Preview;
  /** Handed to `execute`. It must survive JSON, since it is stored while an approval waits. */
  data: Data;
}

/** Leave to do what working out a preview takes, such as running a project's own code. */
export interface Consent {
  preview: Preview;
  /** Called when a person has said yes. */
  grant(): void;
}

export interface Tool<Args = unknown, Data = unknown> {
  name: string;
  description: string;
  schema: z.ZodType<Args>;
  /** The JSON Schema that the model is shown, where that is not all of `schema`. */
  parameters?: Record<string, unknown>;
  /** Calls of one reply run in order, unless their tool is marked as safe beside the others. */
  concurrent?: boolean;
  /** After a crash it carries on where it was, so starting it again repeats no effect. It acts only through the journal. */
  resumable?: boolean;
  /** Calls of one reply in the same lane depend on each other: each is previewed only when those before it have ended. */
  lane?(args: Args): string | undefined;
  /** What must be allowed before `prepare` is called, if anything still must. */
  consent?(args: Args, context: ToolContext): Consent | undefined;
  /** Has no effect. Throwing refuses the call before anyone is asked. */
  prepare(args: Args, context: ToolContext): Prepared<Data> | Promise<Prepared<Data>>;
  execute(data: Data, context: ToolContext): Promise<string | ToolOutput | Waiting>;
}

/** Infers `Args` and `Data` from the definition. */
export function defineTool<Args, Data>(tool: Tool<Args, Data>): Tool {
  return tool;
}
