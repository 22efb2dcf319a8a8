import { InputError } from '../errors.js';
import { DEEPEST_JSON } from '../json-depth.js';
import type { Json } from '../model.js';

type Step = string | number;

/** Where a copy has got to. */
interface Walk {
  place: string;
  redact(text: string): string;
  path: Step[];
  /** The lists and objects along the path. */
  within: unknown[];
}

const STEPS_NAMED = 12;

/**
 * A copy that the journal gives back unchanged, with secrets masked. A run goes on with this copy, so
 * that it sees what a resumed run would. What JSON would silently alter, such as a Date, is refused.
 */
export function storable(value: unknown, place: string, redact: (text: string) => string): Json {
  return copy(value, { place, redact, path: [], within: [] });
}

function copy(item: unknown, walk: Walk): Json {
  if (typeof item === 'string') return walk.redact(item);
  if (item === null || typeof item === 'boolean') return item;
  // JSON has no minus zero.
  if (typeof item === 'number' && Number.isFinite(item)) return item + 0;
  const isCircular = walk.within.includes(item);
  if (isCircular || !(Array.isArray(item) || isPlainObject(item))) {
    const kind = isCircular ? 'circular' : kindOf(item);
    throw refusal(walk, `is ${kind}, which cannot be stored. Use JSON values only.`);
  }
  if (walk.within.push(item) > DEEPEST_JSON)
    throw refusal(walk, `nests more than ${DEEPEST_JSON} levels deep. Flatten it.`);
  const copied = Array.isArray(item) ? copyItems(item, walk) : copyEntries(item, walk);
  walk.within.pop();
  return copied;
}

function copyItems(items: unknown[], walk: Walk): Json {
  return [...items].map((item, index) => copyAt(index, item, walk));
}

function copyEntries(item: Record<string, unknown>, walk: Walk): Json {
  const copied: Record<string, Json> = {};
  for (const key in item) {
    if (key === '__proto__') throw refusal(walk, 'has a key named __proto__, which cannot be stored.');
    if (item[key] !== undefined) copied[walk.redact(key)] = copyAt(key, item[key], walk);
  }
  return copied;
}

function copyAt(step: Step, item: unknown, walk: Walk): Json {
  walk.path.push(step);
  const copied = copy(item, walk);
  walk.path.pop();
  return copied;
}

function refusal({ place, path }: Walk, fault: string): Error {
  const steps = path
    .slice(0, STEPS_NAMED)
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
  return new InputError(`${place}${steps.join('')}${path.length > STEPS_NAMED ? '…' : ''} ${fault}`);
}

/** The reducer for a list that nodes add to. */
export function append<Item>(current: readonly Item[], update: readonly Item[]): Item[] {
  // Frozen lists are copied several times faster by a spread than by concat.
  return [...current].concat(Array.isArray(update) ? [...update] : update);
}

/** A change in place would reach no journal, and be seen by nodes at work beside it. `former` is frozen already. */
export function frozen<Value>(value: Value, former?: unknown): Value {
  if (typeof value !== 'object' || Object.isFrozen(value)) return value;
  if (Array.isArray(value)) {
    const known: unknown[] = Array.isArray(former) ? [...former] : [];
    for (let index = 0; index < value.length; index++)
      if (value[index] !== known[index]) frozen(value[index]);
  } else for (const key in value) frozen(value[key]);
  return Object.freeze(value);
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || !value) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

function kindOf(value: unknown): string {
  if (value === undefined || typeof value === 'number') return String(value);
  return `of type ${(value as object).constructor?.name}`;
}
