import { closest, distance } from 'fastest-levenshtein';
import type { Code } from './codes.js';
import type { Scope } from './scope.js';

const MOST_CHOICES_LISTED = 8;
const LONGEST_QUOTE = 120;

/** An object or list of a module's document, and perhaps one of its keys. */
export type At = readonly [owner: object, key?: string | number];

/** What a rule reports. It has no line yet, since finding one means parsing the file again. */
export interface Issue {
  code: Code;
  at: At;
  /** Names its subject and holds no position, so that it is the same once other entries have moved. */
  message: string;
  remedy: string;
  /** Carries out the remedy on the document. Never given if that could change a column or widen access. */
  fix?: () => void;
  /** The name of code that is still to be written, without which the API starts all the same. */
  awaits?: string;
}

export type Issues = Generator<Issue, void, undefined>;
export type Rule = (scope: Scope) => Issues;

export function issue(code: Code, at: At, message: string, remedy: string, fix?: () => void): Issue {
  return { code, at, message, remedy, fix };
}

/** A value that should be a string; empty if it is anything else. */
export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function quote(value: unknown): string {
  const json = JSON.stringify(value) ?? 'nothing';
  return json.length > LONGEST_QUOTE ? `${json.slice(0, LONGEST_QUOTE)}…` : json;
}

/** SolidX and its admin UI write "none" in all three ways. */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

export function likelyMeant(given: string, valid: readonly string[], mostEdits: number): string | undefined {
  const lower = given.toLowerCase();
  const near = valid.filter((word) => Math.abs(word.length - given.length) <= mostEdits);
  const best = near.find((word) => word.toLowerCase() === lower) ?? closest(given, near);
  return best && distance(lower, best.toLowerCase()) <= mostEdits ? best : undefined;
}

/** A remedy for a name that is not among `known`: the likeliest one, a short list, or `otherwise`. */
export function suggest(given: unknown, known: Iterable<string>, otherwise: string): string {
  const valid = [...known];
  const guess = likelyMeant(text(given), valid, Math.min(3, text(given).length / 3));
  if (guess) return `Did you mean ${quote(guess)}? If not: ${otherwise}`;
  if (valid.length === 0 || valid.length > MOST_CHOICES_LISTED) return otherwise;
  return `${otherwise} These exist: ${valid.join(', ')}.`;
}

export function remove(list: unknown[], item: unknown): void {
  const index = list.lastIndexOf(item);
  if (index >= 0) list.splice(index, 1);
}
