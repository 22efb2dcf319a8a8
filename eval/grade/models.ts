import { isEqual, omit } from 'lodash-es';
import { modelsOf } from '../../src/solidx/metadata/catalog.js';
import { entries, type Field, type Model } from '../../src/solidx/metadata/types.js';
import type { Case, Evidence, WantedField, WantedModel } from '../case.js';
import { fieldsShown } from '../snapshot.js';
import { bestNamed, plain } from './names.js';

/** Fields that a developer might well make unique without being told to. */
const IDENTIFYING = /name|title|email|code|isbn|sku|number|no$|slug|phone|serial|plate|reg|vat|tag/;

/** The wanted models by their names in the case, as the project has them. */
export type Found = Map<string, Model>;

export function findModels({ models = {} }: Case, { before, after }: Evidence): Found {
  const found: Found = new Map();
  for (const [name, { alias }] of Object.entries(models)) {
    const free = after.models.filter(
      (model) => !before.model(model.singularName) && ![...found.values()].includes(model),
    );
    const model = before.model(name)
      ? after.model(name)
      : bestNamed(free, ({ singularName }) => singularName, name, alias);
    if (model) found.set(name, model);
  }
  return found;
}

/** What is missing from the models and fields, wrong with them, or invented. */
export function* modelFaults(wanted: Case, evidence: Evidence, found: Found): Generator<string> {
  const { before, after } = evidence;
  for (const name of Object.keys(wanted.models ?? {})) {
    if (!found.has(name)) yield `There is no model ${name}.`;
  }
  for (const module of after.modules) {
    for (const model of modelsOf(module)) {
      const [name = ''] = [...found].find(([, each]) => each === model) ?? [];
      const isNew = !before.model(model.singularName);
      if (isNew && !name) {
        yield `The model ${model.singularName} was not asked for.`;
        continue;
      }
      const home = wanted.module;
      if (isNew && home && !bestNamed([module.name], String, home.name, home.alias)) {
        yield `${model.singularName} is in the module ${module.name}, not ${home.name}.`;
      }
      yield* fieldFaults(model, wanted.models?.[name] ?? { fields: {} }, wanted, evidence, found);
    }
  }
}

function* fieldFaults(
  model: Model,
  { fields, open }: WantedModel,
  { edited = [], models = {} }: Case,
  { before, after }: Evidence,
  found: Found,
): Generator<string> {
  const owner = model.singularName;
  const earlier = before.model(owner);
  const earlierField = ({ name }: Field): Field | undefined =>
    entries(earlier?.fields).find((each) => each.name === name);
  let free = entries(model.fields).filter(
    (field) => !earlierField(field) || edited.includes(`${owner}.${field.name}`),
  );

  for (const [name, want] of Object.entries(fields)) {
    const target = want.to && nameIn(found, want.to);
    const linked = free.filter((field) => target && field.relationCoModelSingularName === target);
    const field = target
      ? (bestNamed(linked, nameOf, name, want.alias) ?? linked.find(isOwningSide) ?? linked[0])
      : bestNamed(
          free.filter((each) => !isMadeForUs(each)),
          nameOf,
          name,
          want.alias,
        );
    if (!field) {
      if (!want.mayLack) yield `${owner} has no ${target ? `relation to ${target}` : `field ${name}`}.`;
      continue;
    }
    free = free.filter((each) => each !== field);
    const old = earlierField(field);
    const faults = [
      ...differences(field, want),
      ...(old ? strayEdits(old, field) : unasked(field, want, earlier)),
    ];
    const form = after.view(owner, 'form');
    if (!fieldsShown(form?.layout).includes(field.name)) faults.push('is not on the form');
    for (const fault of faults) yield `${owner}.${field.name} ${fault}.`;
  }

  if (open) return;
  for (const field of free.filter((each) => !isMadeForUs(each))) {
    const isFarSide = [...found].some(
      ([name, far]) =>
        field.relationType === 'many-to-many' &&
        far.singularName === field.relationCoModelSingularName &&
        Object.values(models[name]?.fields ?? {}).some(
          ({ to = '', many }) => many && nameIn(found, to) === owner,
        ),
    );
    if (!isFarSide) yield `${owner}.${field.name} was not asked for.`;
  }
}

function nameIn(found: Found, wanted: string): string {
  return found.get(wanted)?.singularName ?? wanted;
}

function nameOf({ name }: Field): string {
  return name;
}

function isOwningSide(field: Field): boolean {
  return field.relationType === 'many-to-one' || field.isRelationManyToManyOwner === true;
}

/** Armature adds the far side of a many-to-one, and a reference where no field can name a record. */
function isMadeForUs({ name, type, relationType, isUserKey }: Field): boolean {
  return (
    relationType === 'one-to-many' || (name === 'reference' && type === 'computed' && isUserKey === true)
  );
}

function* differences(field: Field, want: WantedField): Generator<string> {
  if (!want.types.includes(field.type)) {
    yield `is ${field.type}, not ${want.types.join(' or ')}`;
    return;
  }
  const relationType = want.many ? 'many-to-many' : 'many-to-one';
  if (want.to && field.relationType !== relationType) yield `is ${field.relationType}, not ${relationType}`;
  for (const key of ['required', 'unique'] as const) {
    if (want[key] !== undefined && Boolean(field[key]) !== want[key])
      yield `is ${want[key] ? 'not ' : ''}${key}`;
  }
  const choices = (field.selectionStaticValues ?? []).map((each) => each.split(':'));
  const choiceFor = (value: string): string[] | undefined =>
    choices.find((spellings) => spellings.map(plain).includes(plain(value)));
  if (want.values) {
    if (choices.length !== want.values.length || !want.values.every(choiceFor)) {
      yield `offers ${choices.map(([value]) => value).join(', ')}, not ${want.values.join(', ')}`;
    }
    if (Boolean(field.isMultiSelect) !== Boolean(want.many))
      yield `takes ${want.many ? 'one choice' : 'several'}`;
  }
  if (
    want.default !== undefined &&
    String(field.defaultValue) !== (choiceFor(want.default)?.[0] ?? want.default)
  ) {
    yield `starts as ${field.defaultValue ?? 'nothing'}, not ${want.default}`;
  }
}

/** Constraints that nobody asked for and that would get in the way. */
function* unasked(field: Field, want: WantedField, earlier: Model | undefined): Generator<string> {
  if (field.unique && want.unique === undefined && !IDENTIFYING.test(plain(field.name))) {
    yield 'is unique, which was not asked for';
  }
  if (earlier && field.required && want.required === undefined && !field.defaultValue && !want.to) {
    yield 'is required, which was not asked for and which existing rows cannot meet';
  }
}

function* strayEdits(old: Field, field: Field): Generator<string> {
  const editable = ['selectionStaticValues', 'required', 'unique', 'defaultValue'];
  if (!isEqual(omit(old, editable), omit(field, editable))) yield 'changed in more ways than were asked for';
}
