import type { FieldSpec, ModelSpec } from '../blueprint/schema.js';
import { remove } from '../check/issue.js';
import { choices, someOf } from '../faults.js';
import { findModel, findNamed, type Module, modelsOf } from '../metadata/catalog.js';
import { walk } from '../metadata/json.js';
import { fieldName, labelFor, looseKey, modelName } from '../metadata/naming.js';
import {
  columnKey,
  columnOf,
  joinTableOf,
  ownsJoinTable,
  tableOf,
  usualColumn,
} from '../metadata/storage.js';
import { type Entry, entries, type Field, isToMany, type Model } from '../metadata/types.js';
import { removeWithDependants } from '../refactor/entries.js';
import { dropModelMentions, renameModelReferences } from '../refactor/models.js';
import type { Draft } from './draft.js';
import { nameProblem } from './fields.js';
import { pluralOf } from './models.js';
import { modelNameProblem } from './reserved.js';

/** Makes the renames and removals, before anything is added. Gives the specs with what remains to be built. */
export function buildRefactors(draft: Draft, module: Module, specs: ModelSpec[]): ModelSpec[] {
  const own = (name: string): Model | undefined => {
    const found = findModel(draft.models, name);
    return found?.module === module ? found.model : undefined;
  };
  // With other models about, an old name that is absent is more likely a slip than a first run.
  const isNew = ({ name, renamedFrom }: ModelSpec): boolean =>
    modelsOf(module).length === 0 || (!renamedFrom && !own(name));
  const kept = specs
    .filter((spec) => !spec.remove)
    .flatMap((spec) => (isNew(spec) ? withoutHistory(draft, module, spec) : spec));
  const sources = new Map(kept.map((spec) => [spec, modelToRename(draft, spec, own, kept)]));
  const doomed = new Set<Entry>();
  const removed = new Set(specs.flatMap((spec) => (spec.remove && own(spec.name)) || []));
  for (const { name } of specs.filter((spec) => spec.remove && !own(spec.name))) {
    const owner = findModel(draft.models, name)?.module.name;
    if (owner) draft.fault(name, `This model belongs to the module ${owner}, so it cannot be removed here.`);
    else draft.note(`There is no model "${name}" to remove.`);
  }
  for (const { name } of specs.filter((spec) => spec.remove && findNamed(kept, spec.name)))
    draft.fault(name, 'This model is both removed and described. Remove it in a blueprint of its own first.');
  if (removed.size > 0) removeModels(draft, removed, doomed);

  const tables = kept.flatMap((spec) => {
    const model = sources.get(spec) ?? own(spec.name);
    const fields = spec.fields ?? [];
    for (const { name } of fields.filter((each) => each.remove)) {
      const field = findNamed(model?.fields, name);
      if (model && field) removeField(draft, model, field, doomed);
      else draft.note(`${spec.name} has no field "${name}" to remove.`);
    }
    for (const each of fields) if (each.renamedFrom && !each.remove) settleRename(draft, model, each, spec);
    return fields.flatMap((each) => tableForChoices(draft, model, each, specs));
  });
  dropEntries(draft, doomed);
  if (removed.size > 0)
    dropModelMentions(draft.catalog, new Set([...removed].map((each) => each.singularName)));
  renameModels(draft, module, sources);
  return [...kept, ...new Map(tables.map((spec) => [looseKey(spec.name), spec])).values()];
}

/** A new model has nothing to rename or remove, so one blueprint serves an empty project and a living one. */
function withoutHistory(draft: Draft, module: Module, spec: ModelSpec): ModelSpec[] {
  const { fields = [] } = spec;
  const isOnlyHistory = fields.every((each) => each.remove || (each.renamedFrom && !each.type));
  if (fields.length > 0 && isOnlyHistory) {
    const known = modelsOf(module).map((model) => model.singularName);
    draft.refused.add(looseKey(spec.name));
    draft.fault(
      spec.name,
      `The module ${module.name} has no such model to change. ${choices(spec.name, known)}`,
    );
    return [];
  }
  const remaining = fields.filter((each) => !each.remove).map(({ renamedFrom: _, ...field }) => field);
  return [{ ...spec, renamedFrom: undefined, fields: remaining }];
}

function modelToRename(
  draft: Draft,
  { name, renamedFrom }: ModelSpec,
  own: (name: string) => Model | undefined,
  specs: ModelSpec[],
): Model | undefined {
  if (!renamedFrom) return undefined;
  const [source, existing] = [own(renamedFrom), own(name)];
  if (source && !existing) return source;
  if (!existing) draft.fault(name, `There is no model "${renamedFrom}" to rename.`);
  else if (source && source !== existing && !findNamed(specs, renamedFrom))
    draft.fault(
      name,
      `Both ${source.singularName} and ${existing.singularName} exist. Remove one of them first.`,
    );
  return undefined;
}

function renameModels(draft: Draft, module: Module, sources: Map<ModelSpec, Model | undefined>): void {
  const renames = new Map<string, string>();
  for (const [spec, model] of sources) {
    if (!model) continue;
    const [from, name] = [model.singularName, modelName(spec.name)];
    const problem = model.isChild
      ? "cannot be given to a child model, since every row of its parent's table stores the old one. Set `label` instead."
      : modelNameProblem(draft.models, module.name, name);
    if (problem || !draft.origins.has(model) || renames.has(from) || [...renames.values()].includes(from)) {
      draft.refused.add(looseKey(name));
      draft.fault(spec.name, `The model name "${spec.name}" ${problem ?? 'is a second one for that model.'}`);
      continue;
    }
    const pluralName = spec.plural ? fieldName(spec.plural) : pluralOf(name);
    renameInverses(draft, model, pluralName);
    relabel(module, model, spec.label || labelFor(name));
    Object.assign(model, { tableName: tableOf(model), singularName: name, pluralName });
    draft.models.delete(looseKey(from));
    draft.models.set(looseKey(name), { module, model });
    renames.set(from, name);
    draft.refactors.push(
      `Rename the model ${from} to ${name}; its rows stay in the table ${model.tableName}`,
    );
  }
  if (renames.size > 0) renameModelReferences(draft.catalog, renames);
}

/** `company.leads` was named after the model, and follows it. */
function renameInverses(draft: Draft, model: Model, plural: string): void {
  for (const field of entries(model.fields)) {
    const other = otherSide(draft, model, field);
    if (!other || !isToMany(other.field) || other.field.name !== model.pluralName) continue;
    if (!nameProblem(draft, other.model, { ...other.field, name: plural }))
      renameField(draft, other.model, other.field, plural);
  }
}

/** Labels that were made from the old name follow it. Those that someone chose stay. */
function relabel({ document }: Module, model: Model, label: string): void {
  const old = labelFor(model.singularName);
  const labels = new Map([
    [old, label],
    [labelFor(model.pluralName ?? ''), pluralOf(label)],
    ...['List', 'Tree'].map((type) => [`${old} ${type} Action`, `${label} ${type} Action`] as const),
  ]);
  const screens = [document.views, document.actions, document.menus]
    .flatMap((list) => entries<Entry>(list))
    .filter(({ name }) => String(name).startsWith(`${model.singularName}-`));
  const follow = (holder: Entry): void => {
    for (const key of ['displayName', 'description', 'label'])
      if (labels.has(holder[key] as string)) holder[key] = labels.get(holder[key] as string);
  };
  follow(model);
  walk(screens, follow);
}

function settleRename(draft: Draft, model: Model | undefined, spec: FieldSpec, owner: ModelSpec): void {
  const { name, renamedFrom = '' } = spec;
  const place = `${model?.singularName ?? owner.name}.${name}`;
  const [source, existing] = [findNamed(model?.fields, renamedFrom), findNamed(model?.fields, name)];
  if (existing && source !== existing) {
    // The blueprint may give the old name to a new field, and then both exist the second time.
    if (source && !findNamed(owner.fields, renamedFrom))
      draft.fault(place, `Both ${source.name} and ${existing.name} exist. Remove one of them first.`);
  } else if (!model || !source) {
    const known = entries(model?.fields).map((field) => field.name);
    draft.refused.add(looseKey(place));
    draft.fault(place, `There is no field "${renamedFrom}" to rename. ${choices(renamedFrom, known)}`);
  } else if (source.name !== fieldName(name)) {
    const others = { ...model, fields: entries(model.fields).filter((field) => field !== source) };
    const problem = nameProblem(draft, others, { ...source, name: fieldName(name) });
    if (problem) draft.fault(place, `The field name "${name}" ${problem}`);
    else renameField(draft, model, source, fieldName(name));
  }
}

/** The column keeps its name, so the rename is safe on every database that the project is ever pointed at. */
function renameField(draft: Draft, model: Model, field: Field, name: string): void {
  const [from, column] = [field.name, columnOf(field)];
  const target = draft.models.get(looseKey(field.relationCoModelSingularName))?.model;
  if (target && ownsJoinTable(field)) field.relationJoinTableName = joinTableOf(model, field, target);
  for (const reference of draft.references.to(field)) reference.rename(name);
  if (field.displayName === labelFor(from)) field.displayName = labelFor(name);
  field.name = name;
  if (!isToMany(field)) field[columnKey(field)] = column === usualColumn(field) ? null : column;
  const where = isToMany(field) ? '' : `; its values stay in the column ${column}`;
  draft.refactors.push(`Rename the field ${model.singularName}.${from} to ${name}${where}`);
}

function removeModels(draft: Draft, models: Set<Model>, doomed: Set<Entry>): void {
  const names = new Set([...models].map((model) => model.singularName));
  for (const model of models) {
    doomed.add(model);
    draft.refactors.push(`Remove the model ${model.singularName}`);
  }
  for (const model of draft.catalog.modules.flatMap(modelsOf).filter((each) => !models.has(each))) {
    if (model.isChild && names.has(model.parentModelUserKey ?? ''))
      draft.fault(model.singularName, `It is a child of ${model.parentModelUserKey}. Remove it as well.`);
    for (const field of entries(model.fields))
      if (names.has(field.relationCoModelSingularName ?? '')) removeField(draft, model, field, doomed, false);
  }
  for (const name of names) draft.models.delete(looseKey(name));
}

function removeField(draft: Draft, model: Model, field: Field, doomed: Set<Entry>, bothSides = true): void {
  const place = `${model.singularName}.${field.name}`;
  const removals = new Set(draft.references.to(field).map(({ removal }) => removal));
  remove(model.fields ?? [], field);
  draft.refactors.push(`Remove the field ${place}`);
  if (field.isUserKey || field.name === model.userKeyFieldUserKey) draft.keyless.add(model);
  for (const removal of removals) {
    if (typeof removal === 'function') removal();
    else if (typeof removal !== 'string') doomed.add(removal);
  }
  if ([...removals].some((removal) => typeof removal === 'string')) draft.needed.push({ model, field });
  if (bothSides) removeOtherSide(draft, model, field, doomed);
}

/** The side that holds the links stays when only its inverse goes. */
function removeOtherSide(draft: Draft, model: Model, field: Field, doomed: Set<Entry>): void {
  const other = otherSide(draft, model, field);
  if (!other) return;
  if (other.field.relationType === 'many-to-one' || ownsJoinTable(other.field))
    Object.assign(other.field, { relationCreateInverse: false, relationCoModelFieldName: null });
  else removeField(draft, other.model, other.field, doomed, false);
}

/** For a relation that is about to become something else. */
export function unlink(draft: Draft, model: Model, field: Field): void {
  const doomed = new Set<Entry>();
  removeOtherSide(draft, model, field, doomed);
  dropEntries(draft, doomed);
}

function otherSide(draft: Draft, model: Model, field: Field): { model: Model; field: Field } | undefined {
  const target = draft.models.get(looseKey(field.relationCoModelSingularName))?.model;
  const other = entries(target?.fields).find(
    (each) =>
      each !== field &&
      each.relationCoModelSingularName === model.singularName &&
      (each.relationCoModelFieldName === field.name || each.name === field.relationCoModelFieldName),
  );
  return target && other && { model: target, field: other };
}

function dropEntries(draft: Draft, doomed: Set<Entry>): void {
  const titles = doomed.size > 0 ? removeWithDependants(draft.catalog, doomed) : [];
  if (titles.length > 0) draft.refactors.push(`Remove what depends on that: ${someOf(titles)}`);
}

/** A selection that is pointed at a model that nobody describes gets one, with just a name. */
function tableForChoices(
  draft: Draft,
  model: Model | undefined,
  spec: FieldSpec,
  specs: ModelSpec[],
): ModelSpec[] {
  const target = spec.to || (looseKey(spec.type) === 'relation' && spec.name);
  if (!target || findNamed(model?.fields, spec.name)?.type !== 'selectionStatic') return [];
  if (findModel(draft.models, target) || findNamed(specs, target)) return [];
  return [{ name: target, fields: [{ name: 'name', type: 'shortText', required: true, unique: true }] }];
}
