import { nestsTooDeep } from '../../runtime/json-depth.js';
import type { Entry } from './types.js';

// Node's `isDeepStrictEqual` and `structuredClone` take several times as long as these on plain data.

export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isContainer(a) || !isContainer(b)) return false;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  if (Array.isArray(b)) return false;
  let count = 0;
  for (const key in a) {
    if (!Object.hasOwn(b, key) || !sameJson(a[key], b[key])) return false;
    count++;
  }
  return count === Object.keys(b).length;
}

export function copyJson<T>(value: T): T {
  if (!isContainer(value)) return value;
  if (Array.isArray(value)) return value.map(copyJson) as T;
  const copy: Entry = { ...value };
  for (const key in copy) if (isContainer(copy[key])) copy[key] = copyJson(copy[key]);
  return copy as T;
}

/** Calls `visit` for every object and list in a document, outermost first. */
export function walk(value: unknown, visit: (holder: Entry) => void): void {
  if (!isContainer(value)) return;
  visit(value);
  for (const inner of Object.values(value)) walk(inner, visit);
}

/** For JSON inside a string. Undefined if it is not JSON, or nests too deep. */
export function parseJson(json: string): unknown {
  try {
    return nestsTooDeep(json) ? undefined : JSON.parse(json);
  } catch {
    return undefined;
  }
}

function isContainer(value: unknown): value is Entry {
  return typeof value === 'object' && value !== null;
}
