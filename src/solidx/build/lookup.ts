import remove from 'lodash-es/remove.js';
import { choices } from '../faults.js';
import { allFields, findNamed, type Module, type PlacedModel } from '../metadata/catalog.js';
import { SYSTEM_FIELDS } from '../metadata/core.js';
import { looseKey } from '../metadata/naming.js';
import { type Entry, entries, type Field, listAt, type Model } from '../metadata/types.js';
import { type Draft, listIn } from './draft.js';

const SYSTEM = SYSTEM_FIELDS.map(
  (name): Field => ({
    name,
    type: name.endsWith('At') ? 'datetime' : /Tracker|Name/.test(name) ? 'uuid' : 'int',
  }),
);

/** A field of the model, a system one included, among those that fit the purpose. */
export function requireField(
  draft: Draft,
  place: string,
  model: Model,
  name: string,
  fits: (field: Field) => boolean = () => true,
): Field | undefined {
  const all = [...allFields(draft.models, model), ...SYSTEM];
  const field =
    findNamed(all, name) ??
    all.find((each) => each.relationType === 'many-to-one' && looseKey(`${each.name}Id`) === looseKey(name));
  if (field && fits(field)) return field;
  if (draft.refused.has(looseKey(model.singularName + name))) return undefined;
  const cause = field
    ? `${field.name} is a ${field.relationType ?? field.type} field, which does not work here`
    : `The model has no field "${name}"`;
  const valid = all.filter(fits).map((each) => each.name);
  return draft.fault(place, `${cause}. ${choices(name, valid)}`);
}

export function relatedModel(draft: Draft, field: Field): Model | undefined {
  return field.type === 'relation'
    ? draft.models.get(looseKey(field.relationCoModelSingularName))?.model
    : undefined;
}

export function requireRoles(draft: Draft, place: string, names: string[]): string[] {
  const known = draft.everyModule.flatMap(({ document }) => entries(document.roles));
  return names.flatMap((name) => {
    const valid = [...new Set(known.map((role) => role.name))];
    const message = `There is no role "${name}"; add it to \`roles\`. ${choices(name, valid)}`;
    return findNamed(known, name)?.name ?? draft.fault(place, message) ?? [];
  });
}

/** The entry whose `key` spells `name`. One in another module is a fault, since SolidX would take it from there. */
export function findEntry(
  draft: Draft,
  module: Module,
  section: string,
  name: string,
  key = 'name',
): Entry | undefined {
  if (looseKey(name) === '')
    return draft.fault(section, 'An entry needs a name with a letter or digit in it.');
  const own = listAt(module.document, section).find((entry) => looseKey(entry[key]) === looseKey(name));
  const rival =
    !own &&
    draft.everyModule.find((other) => listAt(other.document, section).some((entry) => entry[key] === name));
  if (rival)
    draft.fault(
      name,
      `This name is among the ${section} of the module ${rival.name}. Choose another, or change it there.`,
    );
  return own;
}

export function addEntry(owner: Entry, section: string, entry: Entry): Entry {
  (listIn(owner, section) as Entry[]).push(entry);
  return entry;
}

/** Takes entries out of the file, and says that a database keeps them. */
export function removeEntries(
  draft: Draft,
  module: Module,
  section: string,
  gone: (Entry | undefined)[],
): void {
  const list = module.document[section];
  const leaving = new Set(gone);
  if (!Array.isArray(list) || remove(list, (entry) => leaving.has(entry)).length === 0) return;
  draft.note(
    'A seeded database keeps a removed entry until "armature up" runs on it. A plain seed removes nothing.',
  );
}

export function requireOwnModel(
  draft: Draft,
  module: Module,
  place: string,
  name: string,
): PlacedModel | undefined {
  const found = draft.requireModel(place, name);
  if (!found || found.module === module) return found;
  return draft.fault(
    place,
    `${found.model.singularName} belongs to the module ${found.module.name}. Change it in a blueprint for that one.`,
  );
}
