import { claimer } from './group-by.js';
import { type Catalog, type Module, modelsOf, type PlacedModel } from './metadata/catalog.js';
import { sameJson } from './metadata/json.js';
import { entries, type Field, type Model } from './metadata/types.js';

export interface Change<T> {
  before: T | undefined;
  after: T;
}

export interface ModelChange extends PlacedModel {
  before: Model | undefined;
  fields: Change<Field>[];
}

/** The entries that are new or differ. Those that share a name are matched in order. */
export function changedEntries<T>(
  before: T[] | undefined,
  after: T[] | undefined,
  nameOf: (item: T) => string,
): Change<T>[] {
  const claim = claimer(entries(before), nameOf);
  return entries(after)
    .map((item) => ({ before: claim(nameOf(item)), after: item }))
    .filter((change) => !sameJson(change.before, change.after));
}

export function changedModels(catalog: Catalog, module: Module): ModelChange[] {
  const old = catalog.modules.find(({ name }) => name === module.name);
  return changedEntries(old && modelsOf(old), modelsOf(module), (model) => model.singularName).map(
    ({ before, after }) => ({
      module,
      model: after,
      before,
      fields: changedEntries(before?.fields, after.fields, (field) => field.name),
    }),
  );
}
