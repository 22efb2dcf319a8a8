// SolidX splits words with lodash, so the same functions give the same files, classes and routes.
import camelCase from 'lodash-es/camelCase.js';
import deburr from 'lodash-es/deburr.js';
import kebabCase from 'lodash-es/kebabCase.js';
import snakeCase from 'lodash-es/snakeCase.js';
import startCase from 'lodash-es/startCase.js';
import upperFirst from 'lodash-es/upperFirst.js';

export { kebabCase, snakeCase, upperFirst };

/** Equal for two spellings of one name, such as `published_date` and `PublishedDate`. */
export function looseKey(name: unknown): string {
  const text = String(name);
  // Nearly every name is plain, and this runs for each pair that is compared.
  if (/^[a-z\d]*$/i.test(text)) return text.toLowerCase();
  return deburr(text)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** Repeats until stable (`a b c`, `aBC`, `aBc`), since the generator and core each derive the class from it. */
export function modelName(given: string): string {
  const name = camelCase(given);
  return name === given ? name : modelName(name);
}

export function fieldName(given: string): string {
  return isIdentifier(given) ? given : camelCase(given);
}

export function isIdentifier(name: string): boolean {
  return /^[a-z][A-Za-z0-9]*$/.test(name);
}

export function className(model: string): string {
  return upperFirst(camelCase(model));
}

export function labelFor(name: string): string {
  return startCase(name).replace(/\b(Api|Cms|Crm|Erp|Hr|Id|Sku|Url|Uuid)\b/g, (word) => word.toUpperCase());
}

/** The label for a name as someone typed it, keeping what its name in code loses: `Parent's name`, `Prénom`. */
export function wordingOf(given: string): string {
  const label = labelFor(fieldName(given));
  const typed = given.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const isWorded = /[^\w-]/.test(typed) && label.toLowerCase() !== typed.toLowerCase();
  return isWorded ? upperFirst(typed) : label;
}

/** The properties that a field takes in its model's entity and DTOs. */
export function propertyNames(field: { name: string; type: string }): string[] {
  const suffixes = { relation: ['Id', 'Ids', 'UserKey', 'Command'], password: ['Confirm'] }[field.type] ?? [];
  return [field.name, ...suffixes.map((suffix) => field.name + suffix)];
}
