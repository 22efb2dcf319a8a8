import * as z from 'zod';
import { valueNestsTooDeep } from '../../runtime/json-depth.js';
import { choices } from '../faults.js';
import { parseJson } from '../metadata/json.js';
import { looseKey } from '../metadata/naming.js';
import { isRecord } from '../metadata/types.js';

// Each of these accepts more than it advertises, so the JSON Schema that a model reads stays plain.

/** As deep as YAML may nest, which leaves room for the file that the value is written into. */
const DEEPEST_VALUE = 40;

const TRUTH = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

export function truthOf(value: unknown): boolean | undefined {
  return TRUTH.get(String(value).trim().toLowerCase());
}

function expected(what: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => (input === undefined ? `Missing; give ${what}.` : `Must be ${what}.`) };
}

export function text(
  longest = 200,
  convert: (value: unknown) => unknown = (value) => value,
): z.ZodType<string> {
  return z.preprocess(
    (given) => {
      const value = convert(given);
      return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
    },
    z
      .string(expected('text'))
      .refine((value) => value.length <= longest, `Keep it to ${longest} characters.`),
  );
}

export function flag(): z.ZodType<boolean> {
  return z.preprocess((value) => truthOf(value) ?? value, z.boolean(expected('true or false')));
}

export function number(): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && value.trim() ? Number(value) : value),
    z.number(expected('a number')),
  );
}

/** A list, which may also be written as one item or as words between commas. */
export function list<T>(item: z.ZodType<T>, most: number): z.ZodType<T[]> {
  return z.preprocess(
    (value, context) => {
      const items = typeof value === 'string' ? value.split(',').map((word) => word.trim()) : value;
      if (!Array.isArray(items)) return items === undefined ? items : [items];
      if (items.length <= most) return items;
      context.addIssue({ code: 'custom', message: `Has ${items.length} entries; the limit is ${most}.` });
      return [];
    },
    z.array(item, expected('a list')),
  );
}

/** A list of named entries, which may also be written as bare names, or as a map from the names. */
export function namedList<T>(item: z.ZodType<T>, most: number, shorthandKey: string): z.ZodType<T[]> {
  const fromMap = ([name, body]: [string, unknown]): unknown =>
    isRecord(body) ? { name, ...body } : { name, [shorthandKey]: body };
  return z.preprocess(
    (value) => (isRecord(value) ? Object.entries(value).map(fromMap) : value),
    list(
      z.preprocess((value) => (typeof value === 'string' ? { name: value } : value), item),
      most,
    ),
  );
}

/** An object whose keys may be in any letter case or be synonyms. Null means absent; an unknown key is a fault. */
export function entry<Shape extends z.ZodRawShape>(
  shape: Shape,
  synonyms: Record<string, keyof Shape & string> = {},
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const keys = Object.keys(shape);
  const spellings = new Map<string, string>(keys.map((key) => [looseKey(key), key]));
  for (const [synonym, key] of Object.entries(synonyms)) spellings.set(looseKey(synonym), key);

  return z.preprocess(
    (value) => {
      if (!isRecord(value)) return value;
      const respelt = new Map<string, unknown>();
      for (const [given, item] of Object.entries(value)) {
        const key = spellings.get(looseKey(given));
        if (key && item === null) continue;
        const isRepeat = key && key !== given && (respelt.has(key) || Object.hasOwn(value, key));
        respelt.set(key && !isRepeat ? key : given, item);
      }
      return Object.fromEntries(respelt);
    },
    z.strictObject(shape, {
      error: (issue) =>
        issue.code === 'unrecognized_keys'
          ? issue.keys.map((key) => `Unknown or repeated key "${key}". ${choices(key, keys)}`).join(' ')
          : `Must be a set of keys, such as ${keys.slice(0, 3).join(', ')}.`,
    }),
  );
}

/** Any JSON object, which may also be written as JSON in a string. */
export function object(): z.ZodType<Record<string, unknown>> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? (parseObject(value) ?? value) : value),
    shallow(z.record(z.string(), z.unknown(), expected('a set of keys'))),
  );
}

/** For a free-form value. */
export function shallow<T>(schema: z.ZodType<T>): z.ZodType<T> {
  const message = `Nests over ${DEEPEST_VALUE} levels deep. Flatten it.`;
  return schema.refine((value) => !valueNestsTooDeep(value, DEEPEST_VALUE), message);
}

export function parseObject(json: string): Record<string, unknown> | undefined {
  const value = parseJson(json);
  return isRecord(value) ? value : undefined;
}

/** Choices as "value" or "value:Label". YAML reads `open: Open` as a map, so that is taken too. */
export const choiceList = z.preprocess(
  (value) => (typeof value === 'object' && value ? [value].flat().flatMap(choicesIn) : value),
  list(text(), 1000),
);

function choicesIn(item: unknown): unknown[] {
  if (!isRecord(item)) return [item];
  const pairs = 'value' in item ? [[item.value, item.label]] : Object.entries(item);
  return pairs.map((pair) => (pair.some(isRecord) ? item : pair.filter((part) => part != null).join(':')));
}

export const names = list(text(), 500);
export const removal = flag().optional();
