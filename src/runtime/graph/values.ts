import type { Json } from '../model.js';

/**
 * A copy that the journal gives back unchanged, with secrets masked. A run goes on with this copy, so
 * that it sees what a resumed run would. What JSON would silently alter, such as a Date, is refused.
 */
export function storable(value: unknown, place: string, redact: (text: string) => string): Json {
  const within = new Set<unknown>();
  const copy = (item: unknown, path: string): Json => {
    if (typeof item === 'string') return redact(item);
    if (item === null || typeof item === 'boolean') return item;
    // JSON has no minus zero.
    if (typeof item === 'number' && Number.isFinite(item)) return item + 0;
    if (!(Array.isArray(item) || isPlainObject(item)) || within.has(item)) {
      const kind = within.has(item) ? 'circular' : kindOf(item);
      throw new TypeError(`${path} is ${kind}, which cannot be stored. Use JSON values only.`);
    }
    within.add(item);
    const copied = Array.isArray(item)
      ? [...item].map((each, index) => copy(each, `${path}[${index}]`))
      : copyEntries(item, path);
    within.delete(item);
    return copied;
  };
  const copyEntries = (item: Record<string, unknown>, path: string): Json => {
    const copied: Record<string, Json> = {};
    for (const key of Object.keys(item)) {
      if (key === '__proto__')
        throw new TypeError(`${path} has a key named __proto__, which cannot be stored.`);
      if (item[key] !== undefined) copied[redact(key)] = copy(item[key], `${path}.${key}`);
    }
    return copied;
  };
  return copy(value, place);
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
  return (
    typeof value === 'object' && !!value && [Object.prototype, null].includes(Object.getPrototypeOf(value))
  );
}

function kindOf(value: unknown): string {
  if (value === undefined || typeof value === 'number') return String(value);
  return `of type ${(value as object).constructor?.name}`;
}
