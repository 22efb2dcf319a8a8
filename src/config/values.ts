import * as z from 'zod';

/** The most that a timer can hold is a little more than this. */
const LONGEST_WAIT_SECONDS = 2_000_000;
const BOOLEANS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  1: true,
  false: false,
  no: false,
  off: false,
  0: false,
};

// The environment and variable references give only text, so every scalar can be read from text.
export function fromText<T extends z.ZodType>(
  read: (text: string) => unknown,
  schema: T,
): z.ZodType<z.output<T>> {
  return z.preprocess(
    (value) => (typeof value === 'string' && value.trim() ? read(value.trim()) : value),
    schema,
  );
}

export function oneOf<const T extends string>(...words: T[]): z.ZodType<T> {
  return fromText((word) => word.toLowerCase(), z.enum(words));
}

export const text = z.string().trim().min(1);
export const flag = fromText((word) => BOOLEANS[word.toLowerCase()] ?? word, z.boolean());
export const count = fromText(Number, z.int().positive());
export const seconds = fromText(Number, z.number().positive().max(LONGEST_WAIT_SECONDS));
export const dollars = fromText(Number, z.number().nonnegative());
export const address = z.url({
  protocol: /^https?$/,
  error: 'must be an address that starts with http:// or https://',
});

// YAML reads `PORT: 8080` and `args: [--depth, 2]` as numbers.
export const word = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string(),
);
