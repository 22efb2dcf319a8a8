import { truthOf } from '../blueprint/generous.js';
import { choices } from '../faults.js';
import { ACTIVE_USER, OPERATORS } from '../metadata/filters.js';
import { looseKey } from '../metadata/naming.js';
import { type Field, isMedia, isRecord, type Model } from '../metadata/types.js';
import type { Draft } from './draft.js';
import { readChoice } from './field-values.js';
import { relatedModel, requireField } from './lookup.js';

export type Filter = Record<string, unknown>;

interface Context {
  draft: Draft;
  place: string;
}

/**
 * The conditions of a `where`, all of which must hold, in SolidX's form. Each is an object of its own:
 * SolidX ignores a field's second operator, and whatever stands beside `$and` or `$or`.
 */
export function conditionsOf(context: Context, model: Model, where: unknown): Filter[] {
  const { draft, place } = context;
  if (!isRecord(where) || Object.keys(where).length === 0)
    return draft.fault(place, 'A condition needs a field and a value, such as { stage: won }.') ?? [];
  return Object.entries(where).flatMap(([key, value]): Filter[] => {
    const joiner = /^\$?(and|or)$/.exec(key)?.[1];
    if (!joiner) return fieldConditions(context, model, key, value);
    const parts = (Array.isArray(value) && value.length > 0 ? value : [value]).map((part) =>
      conditionsOf(context, model, part),
    );
    if (joiner === 'and') return parts.flat();
    const isMap = !Array.isArray(value);
    return [{ $or: isMap ? parts.flat() : parts.map(allOf) }];
  });
}

export function allOf(conditions: Filter[]): Filter {
  const [only, ...others] = conditions;
  return only && others.length === 0 ? only : { $and: conditions };
}

function fieldConditions(context: Context, model: Model, path: string, given: unknown): Filter[] {
  const { draft, place } = context;
  const [name = '', ...rest] = path.split('.');
  const field = requireField(draft, place, model, name, (each) => !isMedia(each) && each.type !== 'password');
  if (!field) return [];
  const target = relatedModel(draft, field);
  const tests = rest.length > 0 ? { [rest.join('.')]: given } : testsIn(given);
  if (Object.keys(tests).length === 0) draft.fault(place, `Give ${field.name} a value to match.`);

  return Object.entries(tests).flatMap(([key, value]) => {
    const operator = OPERATORS.find((each) => looseKey(each) === looseKey(key));
    const under = (conditions: Filter[]): Filter[] => conditions.map((each) => nested(field.name, each));
    if (target && !operator) return under(conditionsOf(context, target, { [key]: value }));
    if (target) return under(fieldConditions(context, target, keyFor(target, value), { [key]: value }));
    if (!operator) return draft.fault(place, `"${key}" is not an operator. ${choices(key, OPERATORS)}`) ?? [];
    return under([comparison(context, field, operator, value)]);
  });
}

/** SolidX reads `$and` and `$or` only outside a relation. */
function nested(name: string, condition: Filter): Filter {
  const joiner = ['$and', '$or'].find((key) => key in condition);
  return joiner
    ? { [joiner]: (condition[joiner] as Filter[]).map((part) => nested(name, part)) }
    : { [name]: condition };
}

function testsIn(given: unknown): Filter {
  if (isRecord(given)) return given;
  if (given === null) return { $null: true };
  return Array.isArray(given) ? { $in: given } : { $eq: given };
}

/** A related record is given by its id, or else by its name. */
function keyFor(target: Model, value: unknown): string {
  const isName = [value]
    .flat()
    .some((each) => typeof each === 'string' && each !== ACTIVE_USER && !/^(true|false)$/.test(each));
  return (isName && target.userKeyFieldUserKey) || 'id';
}

function comparison(context: Context, field: Field, operator: string, given: unknown): Filter {
  if (operator === '$null' || operator === '$notNull') {
    // SolidX ignores the value, so `$null: false` would match the empty ones.
    return (operator === '$null') === (truthOf(given) ?? true) ? { $null: true } : { $notNull: true };
  }
  if (given === null && (operator === '$eq' || operator === '$ne'))
    return comparison(context, field, '$null', operator === '$eq');
  const values = [given].flat().map((each) => typed(context, field, operator, each));
  const count = { $in: values.length || 1, $notIn: values.length || 1, $between: 2 }[operator];
  if (values.length !== (count ?? 1))
    context.draft.fault(
      context.place,
      `${operator} on ${field.name} takes ${count === 2 ? 'two values' : count ? 'a list of values' : 'one value'}.`,
    );
  return { [operator]: count ? values : values[0] };
}

function typed({ draft, place }: Context, field: Field, operator: string, value: unknown): unknown {
  const refuse = (expected: string): undefined =>
    draft.fault(place, `${field.name} cannot be compared with ${JSON.stringify(value)}. ${expected}`);
  if (value === ACTIVE_USER) return value;
  if (typeof value === 'object') return refuse('Give a plain value.');
  const text = String(value);
  switch (field.type) {
    case 'boolean':
      return truthOf(value) ?? refuse('Give true or false.');
    case 'int':
    case 'decimal':
      return text.trim() && Number.isFinite(Number(text))
        ? Number(text)
        : refuse(`Give a number, or ${ACTIVE_USER}.`);
    case 'date':
    case 'datetime':
      return /^\d{4}-\d\d-\d\d/.test(text) ? text : refuse('Give a fixed date, such as 2030-01-31.');
    case 'selectionStatic': {
      if (field.isMultiSelect || !['$eq', '$ne', '$in', '$notIn'].includes(operator)) return text;
      const choice = readChoice(field, text);
      return choice.value ?? refuse(choice.expected);
    }
    default:
      return text;
  }
}
