import { InputError, messageOf } from '../runtime/errors.js';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A schema of your own copy of zod 4.2 or later, or of any library that follows Standard Schema. */
export interface Schema<Output = unknown, Input = Output> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly jsonSchema?: {
      readonly input: (options: { readonly target: 'draft-2020-12' }) => Record<string, unknown>;
    };
  };
}

export function validate<Output>(schema: Schema<Output, unknown>, value: unknown): Validation<Output> {
  const result = schema['~standard'].validate(value);
  if (result instanceof Promise) throw new InputError('A schema must not have an asynchronous check.');
  return result;
}

export function pathOf({ path = [] }: Issue): PropertyKey[] {
  return path.map((part) => (typeof part === 'object' ? part.key : part));
}

/** `what` begins the message, as in "The input". */
export function parsed<Output>(schema: Schema<Output, unknown>, value: unknown, what: string): Output {
  const result = validate(schema, value);
  if (!result.issues) return result.value;
  const faults = result.issues.map((issue) =>
    [pathOf(issue).map(String).join('.'), issue.message].filter(Boolean).join(': '),
  );
  throw new InputError(`${what} is not valid:\n- ${faults.join('\n- ')}`);
}

export function jsonSchemaOf(schema: Schema<unknown, unknown>, what: string): Record<string, unknown> {
  const converter = schema?.['~standard']?.jsonSchema;
  if (!converter) throw new InputError(`${what} gives no JSON Schema. Use z.object() of zod 4.2 or later.`);
  try {
    const { $schema: _, ...described } = converter.input({ target: 'draft-2020-12' });
    return described;
  } catch (cause) {
    throw new InputError(`${what} cannot be described to a model: ${messageOf(cause)}`, { cause });
  }
}

/** The schema of each key, where the library shows them as zod does. Nothing if other keys are let through. */
export function keySchemasOf(schema: Schema<unknown, unknown>): Map<string, Schema> | undefined {
  const { shape, def } = schema as { shape?: Record<string, Schema>; def?: { catchall?: { type: string } } };
  const closed = (def?.catchall?.type ?? 'never') === 'never';
  return shape && closed ? new Map(Object.entries(shape)) : undefined;
}
