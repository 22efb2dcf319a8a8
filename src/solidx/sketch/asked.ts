import omit from 'lodash-es/omit.js';
import type { Blueprint, FieldSpec, ModelSpec } from '../blueprint/schema.js';
import { findModel, findNamed, type ModelIndex } from '../metadata/catalog.js';
import { type Match, matchOf, partsOf, wordsAbout } from './mentions.js';
import { isAmong, isFiller, sentencesOf, wordsOf } from './words.js';

export interface Request {
  text: string;
  /** All else that the model was told, such as the message before. */
  background: string;
}

/** Anything longer is a document, in which a mention proves nothing. */
export const LONGEST_REQUEST = 4000;

const ENGLISH = /\b(the|and|with|add|each|have|should|needs?|to|for|give|gets|create)\b/i;
const LEAVES_IT_OPEN =
  /\b(etc|so on|such as|at least|including|usual|typical|standard|common|sensible|suitable|appropriate|relevant|necessary|whatever|anything|other|more|info|information|details)\b|\.\.\.|…/i;
const ASKS = /\b(add|give|gets?|has|have|needs?|record|track|store|keep|know|want|should|also)\b/i;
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
/** For a field with an everyday name, such as `from`, and for one that exists and is restated. */
const SPARE_FIELDS = 2;
const SEVERAL = ['many', 'several', 'multiple'];
const RULES = ['unique', 'required', 'default'] as const;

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
    if (isInvented(match) || (match.isNew && isSpareJoin(spec, models, said))) {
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

/** A model can have no more fields than the request has words to name them, and a small one may never stop by itself. */
export function mostFields(request: string): number | undefined {
  if (request.length > LONGEST_REQUEST || LEAVES_IT_OPEN.test(request) || !ENGLISH.test(request))
    return undefined;
  return wordsOf(request).filter((word) => !isFiller(word)).length + SPARE_FIELDS;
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

/** A table such as `petVet`, of nothing but links to two models that the sketch links anyway. */
function isSpareJoin(
  { name, fields = [] }: ModelSpec,
  models: readonly ModelSpec[],
  said: string[],
): boolean {
  const [joined, ends] = [wordsOf(name).join(), fields.map(({ to }) => to ?? '')];
  if (ends.length !== 2 || joined !== ends.flatMap(wordsOf).join() || said.join().includes(joined))
    return false;
  return models.some(
    (each) =>
      ends.includes(each.name) && each.fields?.some(({ to }) => to && to !== each.name && ends.includes(to)),
  );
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
