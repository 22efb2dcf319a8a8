import { words } from './core.js';
import { sameJson } from './json.js';
import { isRecord } from './types.js';

export const ACTIVE_USER = '$activeUserId';

/** Matches nothing, since every row has an id. */
export const NO_ROW = { id: { $null: true } };

export const OPERATORS =
  words(`$eq $eqi $ne $nei $gt $gte $lt $lte $in $notIn $between $null $notNull $contains
  $containsi $notContains $notContainsi $startsWith $startsWithi $endsWith $endsWithi`);

const IN_WORDS: Record<string, string> = {
  $eq: 'is',
  $ne: 'is not',
  $gt: 'is above',
  $gte: 'is at least',
  $lt: 'is below',
  $lte: 'is at most',
  $in: 'is one of',
  $notIn: 'is none of',
};

export function usesOfUser(filter: object): number {
  return JSON.stringify(filter).split(ACTIVE_USER).length - 1;
}

/** Such as `owner is the user and stage is not "won"`. */
export function describeFilter(filter: unknown, path: string[] = []): string {
  if (path.length === 0 && sameJson(filter, NO_ROW)) return 'nothing matches';
  if (!isRecord(filter)) return 'anything matches';
  const subject = path.join('.').replace(/\.id$/, '');
  const parts = Object.entries(filter).map(([key, value]) => {
    if (Array.isArray(value) && (key === '$and' || key === '$or')) {
      const text = value.map((part) => describeFilter(part, path)).join(` ${key.slice(1)} `);
      return key === '$or' ? `(${text})` : text;
    }
    if (!key.startsWith('$')) return describeFilter(value, [...path, key]);
    if (key === '$null' || key === '$notNull') return `${subject} is ${key === '$null' ? 'empty' : 'set'}`;
    return `${subject} ${IN_WORDS[key] ?? key.slice(1)} ${JSON.stringify(value)?.replaceAll(`"${ACTIVE_USER}"`, 'the user')}`;
  });
  return parts.join(' and ');
}
