import { OPERATORS } from '../../metadata/filters.js';
import { type Entry, isRecord, type Model } from '../../metadata/types.js';
import { type Issues, issue, quote, suggest } from '../issue.js';
import type { Names } from '../scope.js';
import { refersToField } from './references.js';

const KEYWORDS = [...OPERATORS, '$and', '$or'];

/** Each field and operator of a filter, followed through relations, with the model that it is read in. */
export function* filterKeys(
  names: Names,
  model: Model | undefined,
  filter: unknown,
): Generator<{ holder: Entry; key: string; model: Model | undefined }> {
  if (Array.isArray(filter)) for (const part of filter) yield* filterKeys(names, model, part);
  if (!isRecord(filter)) return;
  for (const [key, value] of Object.entries(filter)) {
    if (/^(\$and|\$or|\d+)$/.test(key)) {
      yield* filterKeys(names, model, value);
      continue;
    }
    yield { holder: filter, key, model };
    const last = names.along(model, key)[key.split('.').length - 1];
    if (!key.startsWith('$')) yield* filterKeys(names, names.targetOf(last), value);
  }
}

export function* filterFaults(
  names: Names,
  title: string,
  start: Model | undefined,
  filter: unknown,
): Issues {
  for (const { holder, key, model } of filterKeys(names, start, filter)) {
    if (!key.startsWith('$')) {
      if (model) yield* refersToField(names, title, [holder, key], model, key.split(/[.:]/)[0]);
    } else if (!KEYWORDS.includes(key)) {
      const message = `${title} uses the operator ${quote(key)}, which does not exist.`;
      yield issue(
        'invalid-filter',
        [holder, key],
        message,
        suggest(key, KEYWORDS, 'Use one such as $eq or $in.'),
      );
    }
  }
}
