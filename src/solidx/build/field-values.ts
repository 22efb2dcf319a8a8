import * as z from 'zod';
import { messageOf } from '../../runtime/errors.js';
import { truthOf } from '../blueprint/generous.js';
import { choices } from '../faults.js';
import { labelFor, looseKey } from '../metadata/naming.js';
import { type Field, strings } from '../metadata/types.js';
import { MEDIA_TYPES } from '../metadata/vocabulary.js';
import { assign, type Draft } from './draft.js';
import type { NamedField } from './fields.js';

const LARGEST_INT = 2 ** 31 - 1;
const LONGEST_VARCHAR = 10_485_760;

export function setLimits(draft: Draft, { field, spec, place }: NamedField): void {
  const isNumber = field.type === 'int' || field.type === 'decimal';
  const most = isNumber ? LARGEST_INT : LONGEST_VARCHAR;
  for (const key of ['min', 'max'] as const) {
    const value = spec[key];
    if (value === undefined) continue;
    if (value > most) {
      draft.fault(place, `SolidX takes only a whole number up to ${most} as \`${key}\`.`);
    } else if (value > 0 && Number.isInteger(value)) {
      field[key] = value;
    } else if (isNumber || value !== 0) {
      draft.note(`${place} has no \`${key}\` of ${value}: SolidX enforces only whole limits above zero.`);
    }
  }
  if ((spec.min ?? spec.max) !== undefined && field.min && field.max && field.min > field.max) {
    draft.fault(place, `\`min\` (${field.min}) is above \`max\` (${field.max}).`);
  }
  if (spec.regex && spec.regex !== field.regexPattern) {
    try {
      // The generator puts the pattern between slashes as it is; `source` escapes whatever would end it.
      field.regexPattern = new RegExp(spec.regex.replace(/^\/(\^.*)\/$/, '$1')).source;
    } catch (error) {
      draft.fault(place, `\`regex\` does not compile. ${messageOf(error)}.`);
    }
  }
  assign(field, { regexPatternNotMatchingErrorMsg: spec.regexMessage });
}

/** Adds and relabels choices. None is dropped, since rows may hold it. */
export function setSelection(draft: Draft, { field, spec, place }: NamedField): void {
  if (!spec.values) {
    if (draft.added.has(field)) draft.fault(place, 'A selection needs `values`, such as [open, closed].');
    return;
  }
  const old = new Map(strings(field.selectionStaticValues).map((item) => [valuePart(item), item]));
  const given = new Map<string, string>();
  for (const item of spec.values) {
    const [typed = '', label, ...rest] = item.split(':').map((part) => part.trim());
    const value = old.has(typed)
      ? typed
      : ([...old.keys()].find((each) => each.toLowerCase() === typed.toLowerCase()) ?? typed);
    if (!value || item.includes(',') || rest.length > 0 || /^\d+:\d\d?$/.test(item)) {
      draft.fault(
        place,
        `SolidX cannot store the choice "${item}". Write "value" or "value:Label", with no comma or other colon.`,
      );
    } else if (given.has(value)) {
      draft.fault(place, `The choice "${value}" is listed twice.`);
    } else if (field.selectionValueType === 'int' && !/^\d+$/.test(value)) {
      draft.fault(place, `This field stores whole numbers, so write the choice as "7:${value}".`);
    } else {
      const readable = /^[a-z]\w*(-[a-z]+)*$/.test(value) ? labelFor(value) : value;
      given.set(value, label ? `${value}:${label}` : (old.get(value) ?? `${value}:${readable}`));
    }
  }
  const kept = [...old.keys()].filter((value) => !given.has(value));
  if (kept.length > 0) draft.note(`${place} keeps ${kept.join(', ')}, which rows may hold.`);
  field.selectionStaticValues = [...(kept.length > 0 ? new Map([...old, ...given]) : given).values()];
  if (draft.added.has(field)) field.selectionValueType = 'string';
}

/** The choice that the text spells, by value or label. Signs count, so that A+ is never taken for A-. */
export function readChoice(field: Field, text: string): { value: string | undefined; expected: string } {
  const keyOf = (word: string): string => word.toLowerCase().replace(/[\s_]|\b-\b/g, '');
  const items = strings(field.selectionStaticValues);
  const match =
    items.find((item) => valuePart(item) === text) ??
    items.find((item) => item.split(':').map(keyOf).includes(keyOf(text)));
  return { value: match && valuePart(match), expected: choices(text, items.map(valuePart)) };
}

function valuePart(choice: string): string {
  return choice.split(':')[0] ?? '';
}

export function setMedia(draft: Draft, { field, spec, place }: NamedField): void {
  const types = spec.mediaTypes?.flatMap(
    (type) => draft.choose(`${place}.mediaTypes`, type, MEDIA_TYPES, { pdf: 'file', document: 'file' }) ?? [],
  );
  if (draft.added.has(field)) {
    field.mediaTypes = looseKey(spec.type).startsWith('image') ? ['image'] : [...MEDIA_TYPES];
    field.mediaStorageProviderUserKey = 'default-filesystem';
  }
  if (spec.maxKb !== undefined && !(Number.isInteger(spec.maxKb) && spec.maxKb > 0))
    draft.fault(place, '`maxKb` must be a whole number above zero.');
  if (spec.storage && !draft.added.has(field) && spec.storage !== field.mediaStorageProviderUserKey)
    draft.fault(place, 'Files that are already stored would not move. Add a field with a new name.');
  assign(field, {
    mediaTypes: types && [...new Set(types)],
    mediaMaxSizeKb: spec.maxKb,
    mediaStorageProviderUserKey: spec.storage,
  });
}

export function setDefault(draft: Draft, { field, spec, place }: NamedField): void {
  if (spec.default === undefined || spec.default === field.defaultValue) return;
  const { value, expected } = readDefault(field, spec.default);
  if (value === undefined) {
    draft.fault(place, `The default "${spec.default}" does not fit. ${expected}`);
  } else if (value.includes("'")) {
    // TypeORM puts a column's default into its SQL unescaped.
    draft.fault(place, "A default with a straight apostrophe (') stops SolidX from starting. Use ’ instead.");
  } else {
    field.defaultValue = value;
  }
}

function readDefault(field: Field, given: string): { value: string | undefined; expected: string } {
  const text = given.trim();
  const when = (fits: boolean, expected: string, value = text): ReturnType<typeof readDefault> => ({
    value: fits ? value : undefined,
    expected,
  });
  const inRange = Number(text) >= (field.min ?? -Infinity) && Number(text) <= (field.max || Infinity);
  const fixedOnly = 'SolidX has no moving default such as "now", and every record has createdAt.';
  switch (field.type) {
    case 'boolean':
      return when(truthOf(text) !== undefined, 'Give true or false.', String(truthOf(text)));
    case 'int':
      return when(
        /^-?\d+$/.test(text) && Math.abs(Number(text)) <= LARGEST_INT && inRange,
        'Give a whole number within `min` and `max`.',
        String(Number(text)),
      );
    case 'bigint':
      return when(
        /^-?\d{1,15}$/.test(text),
        'Give a whole number of up to 15 digits; the API rounds longer ones.',
      );
    case 'decimal':
      return when(
        /^-?\d{0,15}\.?\d{1,15}$/.test(text) && inRange,
        'Give a number such as 9.5, within `min` and `max`.',
      );
    case 'date':
      return when(z.iso.date().safeParse(text).success, `Give a date such as 2030-01-31. ${fixedOnly}`);
    case 'datetime':
      return when(
        z.iso.datetime({ offset: true }).safeParse(text).success,
        `Give a moment such as 2030-01-31T09:00:00Z. ${fixedOnly}`,
      );
    case 'time':
      return when(false, "SolidX's generator cannot give a time field a default. Remove it.");
    case 'email':
      return when(z.email().safeParse(text).success, 'Give an email address.');
    case 'selectionStatic':
      return field.isMultiSelect
        ? when(false, 'A multi-select takes no default. Remove it.')
        : readChoice(field, text);
    default:
      return when(
        given.length <= (field.max || Infinity) && given.length >= (field.min ?? 0),
        'Keep its length within `min` and `max`.',
        given,
      );
  }
}
