import sortBy from 'lodash-es/sortBy.js';
import type { FieldSpec, ModelSpec } from '../blueprint/schema.js';
import { isAmong, isFiller, isSameWord, sentencesOf, wordsOf } from './words.js';

const PART_END = /[\n;]|, and /;

interface Part {
  words: string[];
  subject: ModelSpec | undefined;
}

/** A model of the sketch, set against the request. */
export interface Match {
  spec: ModelSpec;
  isNew: boolean;
  mentioned: Set<FieldSpec>;
  /** The words of the mentioned fields. */
  answers: string[];
}

/** The lines and sentences of a request, each with the model that it opens with, as in "Leads need a score". */
export function partsOf(text: string, models: readonly ModelSpec[]): Part[] {
  return sentencesOf(text)
    .flatMap((sentence) => sentence.split(PART_END))
    .map((part) => {
      const words = wordsOf(part);
      const telling = words.filter((word) => !isFiller(word));
      const opens = ({ name }: ModelSpec): boolean => wordsOf(name).every((word, at) => word === telling[at]);
      return { words, subject: telling.length > 1 ? models.find(opens) : undefined };
    });
}

/** Where each model has a part of its own, what is said of one does not go for another. */
export function wordsAbout(spec: ModelSpec, parts: readonly Part[]): string[] {
  const hasOwn = parts.some(({ subject }) => subject === spec);
  const owner = wordsOf(spec.name);
  return parts
    .filter(({ words, subject }) => !hasOwn || !subject || owner.some((word) => isAmong(word, words)))
    .flatMap(({ words }) => words);
}

/** A field whose whole name was said uses up those words, so `dailyWage` leaves none for `wage`. */
export function matchOf(spec: ModelSpec, said: readonly string[], isNew: boolean): Match {
  const owner = wordsOf(spec.name);
  const isTelling = (word: string): boolean => !isFiller(word) && !owner.includes(word);
  const candidates = (spec.fields ?? []).map((field) => {
    const all = wordsOf([field.name, field.renamedFrom ?? ''].join(' '));
    const telling = all.filter(isTelling);
    const words = telling.length > 0 ? telling : all;
    return { field, words, found: words.filter((word) => isAmong(word, said)).length };
  });
  const free = [...said];
  const take = (word: string): void => {
    const index = free.includes(word) ? free.indexOf(word) : free.findIndex((each) => isSameWord(word, each));
    if (index >= 0) free.splice(index, 1);
  };
  const match: Match = { spec, isNew, mentioned: new Set(), answers: [] };
  const bestFirst = sortBy(candidates, [({ words, found }) => -found / words.length, ({ found }) => -found]);
  for (const { field, words, found } of bestFirst) {
    const hints = wordsOf([field.to, ...(field.values ?? [])].join(' ')).filter(isTelling);
    // `line2` shares its word with `line1`.
    const isNumbered = /\d$/.test(field.name) && found > 0;
    if (!isNumbered && ![...words, ...hints].some((word) => isAmong(word, free))) continue;
    if (found === words.length) words.forEach(take);
    match.mentioned.add(field);
    match.answers.push(...words, ...hints, ...wordsOf(field.default ?? ''));
  }
  return match;
}
