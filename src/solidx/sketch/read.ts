import pluralize from 'pluralize';
import type { Blueprint, FieldSpec, ModelSpec } from '../blueprint/schema.js';
import { type Catalog, findModel, findNamed, indexModels, type ModelIndex } from '../metadata/catalog.js';
import { looseKey, snakeCase } from '../metadata/naming.js';
import type { Field } from '../metadata/types.js';

/** Slips that would lose an address's check, the time of day, the cents or a leading zero. */
const TOLD_BY_NAME = [
  { ending: /(^|_)email(_address)?$/, wrong: 'shortText', type: 'email' },
  { ending: /_at$|(^|_)time(stamp)?$/, wrong: 'date', type: 'datetime' },
  { ending: /(^|_)(price|cost|fee|salary|wage)$/, wrong: 'integer', type: 'decimal' },
  {
    ending: /(^|_)(phone|mobile|fax|zip|postal|postcode|isbn)(_number|_code)?$/,
    wrong: 'integer',
    type: 'shortText',
  },
];

interface Reading {
  existing: ModelIndex;
  specs: ModelSpec[];
  notes: string[];
}

/** The blueprint that a small model plainly meant, and a note on each liberty taken. */
export function readSketch(sketch: Blueprint, catalog: Catalog): { blueprint: Blueprint; notes: string[] } {
  const reading: Reading = { existing: indexModels(catalog), specs: merged(sketch.models ?? []), notes: [] };
  const models = reading.specs.flatMap((spec) => readModel(spec, reading));
  const homes = new Set(
    (models.length > 0 ? models : reading.specs).flatMap((spec) => {
      const module = findModel(reading.existing, spec.name)?.module;
      return module && module !== catalog.core ? module.name : [];
    }),
  );
  const [module = sketch.module] = homes.size === 1 ? homes : [];
  if (looseKey(module) !== looseKey(sketch.module))
    reading.notes.push(`Used the module ${module}, which has the model already, and not ${sketch.module}.`);
  return { blueprint: { ...sketch, module, models }, notes: reading.notes };
}

function keyOf(name: string): string {
  return looseKey(pluralize.singular(name));
}

/** Of a field that is listed twice, the first stands. */
function merged(specs: ModelSpec[]): ModelSpec[] {
  const models = new Map<string, ModelSpec>();
  for (const spec of specs) {
    const earlier = models.get(keyOf(spec.name));
    const all = [...(earlier?.fields ?? []), ...(spec.fields ?? [])];
    const fields = all.filter(
      (each) => all.find(({ name }) => looseKey(name) === looseKey(each.name)) === each,
    );
    models.set(keyOf(spec.name), { ...(earlier ?? spec), fields });
  }
  return [...models.values()];
}

function readModel(spec: ModelSpec, reading: Reading): ModelSpec[] {
  const model = findModel(reading.existing, spec.name)?.model;
  if (keyOf(spec.name) === 'user' && reading.specs.length > 1) {
    reading.notes.push('Left out the model user: SolidX has its own.');
    return [];
  }
  const fields = (spec.fields ?? []).flatMap((given) => {
    if (given.remove || given.renamedFrom) return given;
    const old = findNamed(model?.fields, given.name);
    if (old) return restated(given, old, spec, reading);
    const field = typed(given, spec, reading);
    return linked(model ? optional(field, spec, reading) : field, spec, reading);
  });
  const { name: _name, fields: _fields, ...more } = spec;
  return model && fields.length === 0 && Object.keys(more).length === 0 ? [] : [{ ...spec, fields }];
}

/** Its type is a guess, since the outline gives none, so an existing field takes only choices and rules. */
function restated(given: FieldSpec, old: Field, owner: ModelSpec, { notes }: Reading): FieldSpec[] {
  const { name, type: _type, to: _to, many: _many, values, ...rest } = given;
  const edits = { ...rest, ...(values && old.type === 'selectionStatic' && { values }) };
  if (Object.keys(edits).length > 0) return [{ name, ...edits }];
  notes.push(`Left ${owner.name}.${old.name} as it is: ${old.type}.`);
  return [];
}

function typed(given: FieldSpec, owner: ModelSpec, { notes }: Reading): FieldSpec {
  const name = snakeCase(given.name);
  if (given.values) return pluralize.singular(name) === name ? given : { ...given, many: true };
  const { type } = TOLD_BY_NAME.find(({ ending, wrong }) => ending.test(name) && wrong === given.type) ?? {};
  if (!type) return given;
  notes.push(`Made ${owner.name}.${given.name} ${type} and not ${given.type}, going by its name.`);
  return { ...given, type };
}

/** A small model adds `required` unasked, and has no way to fill the rows that exist. */
function optional(given: FieldSpec, owner: ModelSpec, { notes }: Reading): FieldSpec {
  const { required, ...rest } = given;
  if (!required || given.default !== undefined || given.backfill !== undefined) return given;
  notes.push(
    `Left ${owner.name}.${given.name} optional, since existing rows have none. You can require it next.`,
  );
  return rest;
}

function linked(given: FieldSpec, owner: ModelSpec, { existing, specs, notes }: Reading): FieldSpec[] {
  const place = `${owner.name}.${given.name}`;
  const modelCalled = (word: string): string | undefined =>
    specs.find((spec) => keyOf(spec.name) === keyOf(word))?.name ??
    findModel(existing, word)?.model.singularName;
  const namesake = modelCalled(given.name.replace(/(?<=[a-z])(Id|_id)$/, ''));
  if (!given.to) {
    // SolidX's own models, such as `role` and `setting`, have names that plain fields have too.
    const isOwn = namesake && findModel(existing, namesake)?.module.document.moduleMetadata.isSystem !== true;
    const isBare = ['shortText', 'integer'].includes(given.type ?? '') && !given.values;
    if (!isOwn || !isBare || keyOf(namesake) === keyOf(owner.name)) return [given];
    notes.push(`Made ${place} a relation, since there is a model ${namesake}.`);
  }
  const to = (given.to && modelCalled(given.to)) ?? namesake;
  if (!to) {
    notes.push(`Made ${place} a text, since there is no model ${given.to}.`);
    return [{ name: given.name, type: 'shortText' }];
  }
  const isList = given.many || looseKey(given.name) === looseKey(pluralize(to));
  const pointsBack = (each: FieldSpec): boolean =>
    !each.remove && keyOf(each.to ?? each.name) === keyOf(owner.name);
  const far = specs.find((spec) => spec !== owner && keyOf(spec.name) === keyOf(to));
  const back = far?.fields?.find(pointsBack);
  // The other side of a relation is made for it. Of two lists, the later one stands.
  const isBackList = back && (back.many || pluralize.isPlural(back.name));
  if (isList && far && back && (!isBackList || specs.indexOf(far) > specs.indexOf(owner))) {
    notes.push(`Left out ${place}, taking it for the other side of ${far.name}.${back.name}.`);
    return [];
  }
  return [{ ...given, type: 'relation', to, ...(isList && { many: true }) }];
}
