import omit from 'lodash-es/omit.js';
import sortBy from 'lodash-es/sortBy.js';
import type { Blueprint, FieldSpec, ModelSpec } from '../blueprint/schema.js';
import { findModel, findNamed, type ModelIndex } from '../metadata/catalog.js';
import { isAmong, isFiller, isSameWord, sentencesOf, wordsOf } from './words.js';

export interface Request {
  text: string;
  /** All else that the model was told, such as the message before. */
  background: string;
}

/** Anything longer is a document, in which a mention proves nothing. */
export const LONGEST_REQUEST = 4000;

const ENGLISH = /\b(the|and|with|add|each|have|should|needs?|to|for|give|create)\b/i;
const LEAVES_IT_OPEN =
  /\b(etc|so on|such as|at least|including|usual|typical|standard|common|sensible|suitable|appropriate|relevant|necessary|whatever|anything|other|more|info|information|details)\b|\.\.\.|…/i;
const ASKS = /\b(add|give|gets?|has|have|needs?|record|track|store|keep|know|want|should|also)\b/i;
const PART_END = /[\n;]|, and /;
const PHRASE_END = /[,;:/()\n+&]|\b(?:and|or|an?|the|its|their|with|to|for|on|in|of|plus|has|have)\b/i;
/** Elsewhere these say what kind a field is, but alone they name one. */
const KIND_AS_NAME =
  /\ban? (link|number|text|timestamp|upload|flag|checkbox|make)(?= (?:and|to|for)\b|[,.;]|$)/gi;
/** With none of these words in a request, it does not ask for the rule. */
const RULE_WORDS = {
  unique: /uniq|duplic|\bdupe|distinct|\bsame\b|twice|\bonce\b|no two|\bkey\b|identif|repeat|differ|share/i,
  required:
    /requir|\breq\b|mandat|compuls|oblig|\bmust\b|always|exactly|null|empty|blank|optional|without|\*/i,
  default: /default|initial|\b(start|begin)s?\b|preset|prefill|unless|at first|usually|normally|ticked|=/i,
};
const SEVERAL = ['many', 'several', 'multiple'];
const RULES = ['unique', 'required', 'default'] as const;

interface Part {
  words: string[];
  subject: ModelSpec | undefined;
}

/** A model of the sketch, set against the request. */
interface Match {
  spec: ModelSpec;
  isNew: boolean;
  mentioned: Set<FieldSpec>;
  /** The words of the mentioned fields. */
  answers: string[];
}

/**
 * Takes out what a small model adds of its own accord: fields, models and rules that the request never mentions.
 * Whatever may be the model's word for something that was asked for stays, as does all that was left to its choice.
 */
export function askedOnly(
  sketch: Blueprint,
  request: Request,
  existing: ModelIndex,
): { models: ModelSpec[]; notes: string[] } {
  const { models = [] } = sketch;
  if (request.text.length > LONGEST_REQUEST || LEAVES_IT_OPEN.test(request.text))
    return { models, notes: [] };

  const background = wordsOf(request.background.slice(-LONGEST_REQUEST));
  const said = [...wordsOf(request.text), ...background];
  const parts = partsOf(request.text, models);
  const matches = models.map((spec) =>
    matchOf(spec, [...wordsAbout(spec, parts), ...background], !findModel(existing, spec.name)),
  );
  const isSaid = ({ name }: ModelSpec): boolean => wordsOf(name).some((word) => isAmong(word, said));
  const isOld = (spec: ModelSpec, { name }: FieldSpec): boolean =>
    findNamed(findModel(existing, spec.name)?.model.fields, name) !== undefined;
  if (!matches.some(({ spec, isNew, mentioned }) => mentioned.size > 0 || (isNew && isSaid(spec))))
    return { models, notes: [] };

  const names = [sketch.module, ...models.map(({ name }) => name)].flatMap(wordsOf);
  const answers = matches.flatMap((match) => match.answers);
  const phrases = phrasesOf(request.text, answers);
  const isName = (word: string): boolean => isAmong(word, names) || findModel(existing, word) !== undefined;
  const inDoubt = phrases.some(
    (phrase) => !phrase.every(isName) && !phrase.some((word) => isAmong(word, answers)),
  );
  const listsFields = ({ isNew, answers }: Match): boolean =>
    !isNew || phrases.some((phrase) => phrase.every((word) => isAmong(word, answers) && !isName(word)));
  const isInvented = ({ spec, isNew, answers }: Match): boolean =>
    (isNew || spec.remove === true) &&
    !inDoubt &&
    !isSaid(spec) &&
    answers.every(isName) &&
    models.some(isSaid);

  const left: string[] = [];
  const kept = matches.flatMap((match): ModelSpec[] => {
    const { spec, mentioned } = match;
    if (isInvented(match)) {
      left.push(`${spec.remove ? 'removing ' : ''}the model ${spec.name}`);
      return [];
    }
    if (!spec.fields || !listsFields(match)) return [spec];
    const fields = spec.fields.flatMap((field) => {
      const place = `${spec.name}.${field.name}`;
      if (!mentioned.has(field) && !inDoubt) {
        if (field.remove || !isOld(spec, field)) left.push(field.remove ? `removing ${place}` : place);
        return [];
      }
      const unasked = unaskedRules(field, request);
      left.push(...unasked.map((rule) => `"${rule}" on ${place}`));
      return [{ ...(omit(field, unasked) as FieldSpec), ...(isToMany(field, request) && { many: true }) }];
    });
    return [{ ...spec, fields }];
  });
  return {
    models: kept,
    notes: left.length > 0 ? [`Left out what you did not ask for: ${left.join(', ')}.`] : [],
  };
}

/** The lines and sentences of a request, each with the model that it opens with, as in "Leads need a score". */
function partsOf(text: string, models: readonly ModelSpec[]): Part[] {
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
function wordsAbout(spec: ModelSpec, parts: readonly Part[]): string[] {
  const hasOwn = parts.some(({ subject }) => subject === spec);
  const owner = wordsOf(spec.name);
  return parts
    .filter(({ words, subject }) => !hasOwn || !subject || owner.some((word) => isAmong(word, words)))
    .flatMap(({ words }) => words);
}

/** A field whose whole name was said uses up those words, so `dailyWage` leaves none for `wage`. */
function matchOf(spec: ModelSpec, said: readonly string[], isNew: boolean): Match {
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

/** The stretches of a request that could each name one field, as their telling words. */
function phrasesOf(text: string, answers: readonly string[]): string[][] {
  const isTelling = (word: string): boolean => !isFiller(word) || answers.includes(word);
  if (!ENGLISH.test(text))
    return wordsOf(text)
      .filter(isTelling)
      .map((word) => [word]);
  return sentencesOf(text)
    .filter((sentence) => ASKS.test(sentence) || wordsOf(sentence).some((word) => isAmong(word, answers)))
    .flatMap((sentence) => sentence.split(PHRASE_END))
    .map((phrase) => wordsOf(phrase).filter(isTelling))
    .filter((phrase) => phrase.length > 0)
    .concat([...text.matchAll(KIND_AS_NAME)].map(([, word = '']) => wordsOf(word)));
}

/** As in "a vet sees many pets". */
function isToMany({ to }: FieldSpec, { text }: Request): boolean {
  const said = wordsOf(text);
  const [target] = wordsOf(to ?? '');
  return said.some((word, at) => SEVERAL.includes(word) && target !== undefined && said[at + 1] === target);
}

function unaskedRules(field: FieldSpec, { text, background }: Request): (typeof RULES)[number][] {
  if (!ENGLISH.test(text)) return [];
  const said = `${text}\n${background}`;
  return RULES.filter((rule) => field[rule] && field[rule] !== 'false' && !RULE_WORDS[rule].test(said));
}
