import camelCase from 'lodash-es/camelCase.js';
import { type Catalog, findModel, indexModels, modelsOf } from '../metadata/catalog.js';
import { isAmong, isFiller, wordsOf } from './words.js';

/** Short enough to be found in a plural or a typo. */
const STEM_LENGTH = 4;
/** "a Tool model", "a model called Tool", "Model: Tool". */
const CALLED_A_MODEL =
  /\b(?:an? (?:new )?|new )["'`]?(\w+(?: \w+)?)["'`]? (?:model|entity|table)\b|\b(?:model|entity|table)(?: called| named|:) ["'`]?(\w+)/gi;
/** "Each loan has…", at the start of a sentence. */
const DESCRIBED =
  /(?:^|[.!?:\n] ?)(?:an?|each|every) (\w+) (?:has(?! to)|belongs|records|is (?:for|about|with))\b/gi;

/**
 * The modules, with only the models that the request seems to speak of, in its order: a small model works through
 * whatever it is shown. So a new model is listed too, and first, or its fields would go to one that exists.
 */
export function outlineFor(request: string, catalog: Catalog): string {
  const text = request.toLowerCase();
  const placeOf = (name: string): number => text.indexOf(name.slice(0, STEM_LENGTH).toLowerCase());
  const modules = catalog.modules.map((module) => ({
    name: module.name,
    models: modelsOf(module)
      .map(({ singularName }) => singularName)
      .filter((name) => placeOf(name) >= 0)
      .sort((a, b) => placeOf(a) - placeOf(b)),
  }));
  const named = modules.find(({ name }) => text.includes(name.toLowerCase()));
  const home =
    named ?? (text.includes('module') ? undefined : modules.find(({ models }) => models.length > 0));
  if (home?.models.length) {
    const [existing, shown] = [
      indexModels(catalog),
      modules.flatMap(({ models }) => models.map((name) => name.toLowerCase())),
    ];
    const isNew = (name: string): boolean => !findModel(existing, name) && !isAmong(name, shown);
    home.models.unshift(...modelsSpokenOf(request).filter(isNew));
  }
  return modules
    .map(({ name, models }) => (models.length > 0 ? `${name} (${models.join(', ')})` : name))
    .join(', ');
}

/** What else a small model was told. The outline only repeats names, which would then count twice. */
export function withoutOutline(brief: string): string {
  return brief.replace(/^Modules: .*/, '');
}

function modelsSpokenOf(request: string): string[] {
  const called = [...request.matchAll(CALLED_A_MODEL)].map(([, before, after]) => before ?? after ?? '');
  // "Add a status. A status has three values" describes a field.
  const described = [...request.matchAll(DESCRIBED)].flatMap(({ 1: noun = '', index }) =>
    new RegExp(`\\b${noun}\\b`, 'i').test(request.slice(0, index)) ? [] : noun,
  );
  const names = (called.length > 0 ? called : described)
    .map(wordsOf)
    .filter((words) => !words.some(isFiller));
  return [...new Set(names.map((words) => camelCase(words.join(' '))))];
}
