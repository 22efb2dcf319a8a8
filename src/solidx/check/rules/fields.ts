import { ormTypeFor } from '../../build/field-types.js';
import { SYSTEM_FIELDS, words } from '../../metadata/core.js';
import { parseJson } from '../../metadata/json.js';
import { propertyNames } from '../../metadata/naming.js';
import { choicesOf, isLegacy } from '../../metadata/storage.js';
import { FIELD_TYPES, type Field, isMedia, isRecord } from '../../metadata/types.js';
import { MEDIA_TYPES } from '../../metadata/vocabulary.js';
import { type Issues, isBlank, issue, quote, text } from '../issue.js';
import type { Scope } from '../scope.js';
import { oneOf, requiredKeys } from './shapes.js';

/** Column types of other databases, or of none, on which TypeORM's PostgreSQL driver refuses to start. */
const NOT_POSTGRES = words(`string number datetime datetime2 nvarchar ntext nchar uniqueidentifier tinyint
  double long longtext mediumtext blob object array email password shortText longText richText`);

export function* fieldNames({ fields, names }: Scope): Issues {
  for (const { model, field, title } of fields) {
    const name = text(field.name);
    const at = [field, 'name'] as const;
    if (name && !/^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name)) {
      const message = `${title} has a name that cannot be a property's, so the build fails.`;
      yield issue('invalid-name', at, message, 'Use camelCase, and put the wording in displayName.');
    } else if (SYSTEM_FIELDS.includes(name) && !(name === 'id' && isLegacy(model))) {
      const message = `${title} redeclares a field that SolidX gives every model.`;
      yield issue('reserved-name', at, message, 'Remove the entry, or give the field another name.');
    } else if (field.type === 'relation') {
      const taken = propertyNames({ name, type: field.type }).slice(1);
      const rival = taken.find((each) => names.fieldsOf(model).has(each));
      if (!rival || isLegacy(model)) continue;
      const message = `${title} generates the property ${rival}, which is also a field.`;
      yield issue('reserved-name', at, message, 'Rename one of the two.');
    }
  }
}

export function* fieldTypes({ fields }: Scope): Issues {
  for (const { model, field, title } of fields) {
    if (!text(field.type)) continue;
    if (!FIELD_TYPES.includes(field.type)) {
      const message = `${title} has the type ${quote(field.type)}, which does not exist, so it gets no column.`;
      yield issue('unknown-field-type', [field, 'type'], message, `Use one of: ${FIELD_TYPES.join(', ')}.`);
      continue;
    }
    const hasTypedColumn = field.type !== 'relation' && !isMedia(field);
    if (hasTypedColumn && model.dataSourceType === 'postgres' && NOT_POSTGRES.includes(text(field.ormType))) {
      yield issue(
        'invalid-orm-type',
        [field, 'ormType'],
        `${title} has the ormType ${quote(field.ormType)}, which PostgreSQL lacks, so the API does not start.`,
        `Use "${ormTypeFor(model, field.type)}".`,
      );
    }
  }
}

export function* fieldSettings({ fields }: Scope): Issues {
  for (const { field, title } of fields) {
    if (field.regexPattern && !compiles(text(field.regexPattern))) {
      const message = `${title} has a regexPattern that does not compile, so the build fails.`;
      yield issue(
        'invalid-regex',
        [field, 'regexPattern'],
        message,
        'Write a JavaScript pattern, with no slashes around it.',
      );
    }
    if (
      typeof field.min === 'number' &&
      typeof field.max === 'number' &&
      field.max &&
      field.min > field.max
    ) {
      const message = `${title} has a min above its max, so no value is accepted.`;
      yield issue('invalid-value', [field, 'min'], message, 'Lower min.');
    }
    for (const flag of ['encrypt', 'private']) {
      if (field[flag] !== true || field.type === 'password' || field.isSystem) continue;
      const message = `${title} sets ${flag}, which SolidX ignores: the value is stored and served as it is.`;
      yield issue('no-protection', [field, flag], message, 'Protect it in code, or set the flag to false.');
    }
    if (field.isMarkedForRemoval === true) {
      const message = `${title} is marked for removal, so the next generation drops its column.`;
      yield issue(
        'marked-for-removal',
        [field, 'isMarkedForRemoval'],
        message,
        'Unmark it if the data matters.',
      );
    }
    if (isMedia(field)) {
      yield* requiredKeys(title, field, ['mediaStorageProviderUserKey']);
      yield* oneOf(title, field, 'mediaTypes', MEDIA_TYPES);
    }
    if (field.type === 'selectionDynamic') yield* requiredKeys(title, field, ['selectionDynamicProvider']);
    if (field.type === 'computed')
      yield* requiredKeys(title, field, ['computedFieldValueType', 'computedFieldValueProvider']);
  }
}

export function* contexts({ fields }: Scope): Issues {
  for (const { field, title } of fields) {
    const isComputed = field.type === 'computed';
    if (!isComputed && field.type !== 'selectionDynamic') continue;
    const key = isComputed ? 'computedFieldValueProviderCtxt' : 'selectionDynamicProviderCtxt';
    const context = field[key];
    if (isBlank(context) || parseJson(text(context)) !== undefined) continue;
    const effect = isComputed ? 'the API does not start' : 'its choices do not load';
    yield issue(
      'invalid-context',
      [field, key],
      `${title} has a context that is not JSON inside a string, so ${effect}.`,
      'Write it as a string of JSON, such as "{\\"type\\":\\"city\\"}".',
      isRecord(context) ? () => Object.assign(field, { [key]: JSON.stringify(context) }) : undefined,
    );
  }
}

export function* selections({ fields }: Scope): Issues {
  for (const { field, title } of fields) {
    if (field.type !== 'selectionStatic') continue;
    yield* oneOf(title, field, 'selectionValueType', ['string', 'int']);
    const list: unknown = field.selectionStaticValues;
    if (!Array.isArray(list) || list.length === 0) {
      const remedy = 'Set selectionStaticValues to a list such as ["open:Open", "closed:Closed"].';
      yield issue(
        'invalid-selection',
        [field, 'selectionStaticValues'],
        `${title} has no list of choices.`,
        remedy,
      );
      continue;
    }
    for (const [index, item] of list.entries()) {
      if (/^[^,:]+:[^,:]+$/.test(text(item))) continue;
      const message = `${title} has the choice ${quote(item)}, which SolidX cannot split into a value and a label.`;
      yield issue(
        'invalid-selection',
        [list, index],
        message,
        'Write "value:Label", with no comma or other colon.',
      );
    }
  }
}

export function* defaults({ fields }: Scope): Issues {
  for (const { field, title } of fields) {
    const value: unknown = field.defaultValue;
    if (isBlank(value)) continue;
    const at = [field, 'defaultValue'] as const;
    const remedy = defaultRemedy(field, typeof value === 'string' ? value : quote(value));
    if (remedy) {
      yield issue(
        'invalid-default',
        at,
        `${title} has the default ${quote(value)}, which does not fit it.`,
        remedy,
      );
    } else if (field.type === 'boolean' && value === true) {
      const message = `${title} has the default true without quotes, which SolidX's generator reads as false.`;
      yield issue('ignored-default', at, message, 'Write "true".');
    }
  }
}

function defaultRemedy(field: Field, value: string): string | undefined {
  if (value.replaceAll("''", '').includes("'"))
    return 'Use ’ for the apostrophe: a straight one reaches the SQL unescaped, and SolidX does not start.';
  switch (field.type) {
    case 'boolean':
      return ['true', 'false'].includes(value) ? undefined : 'Write "true" or "false".';
    case 'int':
    case 'bigint':
      return /^-?\d+$/.test(value) ? undefined : 'Write a whole number.';
    case 'decimal':
      return Number.isFinite(Number(value)) ? undefined : 'Write a number.';
    case 'selectionStatic':
      return choiceRemedy(field, value);
    default:
      return undefined;
  }
}

function choiceRemedy(field: Field, value: string): string | undefined {
  const values = [...choicesOf(field).keys()];
  if (field.isMultiSelect || values.length === 0 || values.includes(value)) return undefined;
  return `Use one of its values, in the same letter case: ${values.join(', ')}.`;
}

function compiles(pattern: string): boolean {
  try {
    return pattern !== '' && Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
}
