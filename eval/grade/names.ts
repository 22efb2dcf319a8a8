import { minBy } from 'lodash-es';
import pluralize from 'pluralize';

export function plain(name: unknown): string {
  return String(name)
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');
}

/** Of those whose name holds `wanted` or matches `alias`, the one with the least added to it. */
export function bestNamed<T>(
  candidates: T[],
  nameOf: (candidate: T) => string,
  wanted: string,
  alias?: string,
): T | undefined {
  const patterns = [`${plain(wanted)}|${plain(pluralize.singular(wanted))}`, ...(alias ? [alias] : [])];
  return patterns
    .map((pattern) => candidates.filter((each) => new RegExp(pattern).test(plain(nameOf(each)))))
    .map((matches) => minBy(matches, (each) => nameOf(each).length))
    .find(Boolean);
}
