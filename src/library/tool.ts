import { InputError } from '../runtime/errors.js';
import type { Risk } from '../runtime/preview.js';
import { jsonSchemaOf, type Schema } from './schema.js';

export interface ToolContext {
  /** Aborted when the run is cancelled. */
  signal: AbortSignal;
  /** The same when this call is repeated after a crash, and otherwise unique: fit for an idempotency key. */
  key: string;
  /** Tells those who stream the run what the tool is doing. */
  onStatus(text: string): void;
}

export interface Tool<Args = unknown, Result = unknown, Input = unknown> {
  readonly name: string;
  /** What it does and when to use it, for the model. */
  readonly description: string;
  readonly schema: Schema<Args, Input>;
  /** Unless the runner's mode or rules say otherwise, only `read` runs unasked. */
  readonly risk: Risk;
  /** Asks a person in every mode, whatever the rules allow. */
  readonly requiresApproval?: boolean | ((args: NoInfer<Args>) => boolean);
  /** One line for the person who approves the call. */
  title?(args: Args): string;
  /** A model reads a string as it is, and anything else as JSON. What it throws is a failed result. */
  run(args: Args, context: ToolContext): Result | Promise<Result>;
}

// biome-ignore lint/suspicious/noExplicitAny: each tool of a list has arguments of its own
export type AnyTool = Tool<any>;

const RISKS: Risk[] = ['read', 'write', 'execute', 'external', 'destructive'];

export function tool<Args, Result, Input>(definition: Tool<Args, Result, Input>): Tool<Args, Result, Input> {
  const { name, risk, schema } = definition;
  checkName(name, 'tool');
  if (!RISKS.includes(risk)) throw new InputError(`The tool ${name} needs a risk: ${RISKS.join(', ')}.`);
  if (jsonSchemaOf(schema, `The schema of ${name}`).type !== 'object')
    throw new InputError(`The schema of ${name} must be of an object, as z.object() is.`);
  return definition;
}

/** What every provider takes. */
export function checkName(name: string, kind: string): void {
  if (/^[a-z_][\w-]{0,63}$/i.test(name ?? '')) return;
  throw new InputError(
    `"${name}" cannot name the ${kind}. Use up to 64 letters, digits, "_" and "-", starting with a letter.`,
  );
}
