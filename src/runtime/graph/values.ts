import type { Json } from '../model.js';

/**
 * A copy that the journal gives back unchanged, with secrets masked. A run goes on with this copy, so
 * that it sees what a resumed run would. What JSON would silently alter, such as a Date, is refused.
 */
export function storable(value: unknown, place: string, redact: (text: string) => string): Json {
  const within: unknown[] = [];
  const path: (string | number)[] = [];
  const refusal = (fault: string): TypeError => {
    const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
    return new TypeError(`${place}${steps.join('')} ${fault}`);
  };
  const copyAt = (step: string | number, item: unknown): Json => {
    path.push(step);
    const copied = copy(item);
    path.pop();
    return copied;
  };
  const copy = (item: unknown): Json => {
    if (typeof item === 'string') return redact(item);
    if (item === null || typeof item === 'boolean') return item;
    // JSON has no minus zero.
    if (typeof item === 'number' && Number.isFinite(item)) return item + 0;
    if (!(Array.isArray(item) || isPlainObject(item)) || within.includes(item)) {
      const kind = within.includes(item) ? 'circular' : kindOf(item);
      throw refusal(`is ${kind}, which cannot be stored. Use JSON values only.`);
    }
    within.push(item);
    const copied = Array.isArray(item)
      ? [...item].map((each, index) => copyAt(index, each))
      : copyEntries(item);
    within.pop();
    return copied;
  };
  const copyEntries = (item: Record<string, unknown>): Json => {
    const copied: Record<string, Json> = {};
    for (const key of Object.keys(item)) {
      if (key === '__proto__') throw refusal('has a key named __proto__, which cannot be stored.');
      if (item[key] !== undefined) copied[redact(key)] = copyAt(key, item[key]);
    }
    return copied;
  };
  return copy(value);
}

/** The reducer for a list that nodes add to. */
export function append<Item>(current: readonly Item[], update: readonly Item[]): Item[] {
  // Frozen lists are copied several times faster by a spread than by concat.
  return [...current].concat(Array.isArray(update) ? [...update] : update);
}

/** A change in place would reach no journal, and be seen by nodes at work beside it. `former` is frozen already. */
export function frozen<Value>(value: Value, former?: unknown): Value {
  if (typeof value !== 'object' || Object.isFrozen(value)) return value;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value as object);
  const known: unknown[] = Array.isArray(former) ? [...former] : [];
  for (let index = 0; index < items.length; index++) if (items[index] !== known[index]) frozen(items[index]);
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
