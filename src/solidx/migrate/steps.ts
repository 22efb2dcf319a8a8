import { isDeepStrictEqual } from 'node:util';
import type { Build } from '../build/index.js';
import { allFields, type Catalog, indexModels, type ModelIndex, modelsOf } from '../metadata/catalog.js';
import { sameJson } from '../metadata/json.js';
import { looseKey } from '../metadata/naming.js';
import { choicesOf, isLegacy, joinTableOf, ownsJoinTable, tableOf, userKeyOf } from '../metadata/storage.js';
import { entries, type Field, isMedia, isToMany, type Model } from '../metadata/types.js';
import { columnFor, homeOf, linkColumns } from './columns.js';
import type { Column, ColumnStep, RowHints, Step } from './types.js';

/** A model or field in one of the two catalogs. */
interface Side {
  models: ModelIndex;
  model: Model;
  field: Field;
}

/** What the tables must go through to get from the old catalog to the built one. */
export function planSteps(before: Catalog, build: Build): Step[] {
  const [oldModels, models] = [indexModels(before), indexModels(build.catalog)];
  const changed = new Set(build.changedModules.map(({ name }) => name));
  const left = new Set(before.modules.filter(({ name }) => changed.has(name)).flatMap(modelsOf));
  const steps: Step[] = [];
  for (const model of build.changedModules.flatMap(modelsOf)) {
    const old = build.origins.get(model) as Model | undefined;
    if (!old) steps.push(...modelSteps(models, model, 'add'));
    if (!old || !left.delete(old) || sameJson(old, model)) continue;
    const oldFields = new Set(entries(old.fields));
    for (const field of entries(model.fields)) {
      const origin = build.origins.get(field) as Field | undefined;
      const from =
        origin && oldFields.delete(origin) ? { models: oldModels, model: old, field: origin } : undefined;
      steps.push(...fieldSteps(from, { models, model, field }, build.hints.get(field)));
    }
    for (const field of oldFields)
      steps.push(...fieldSteps({ models: oldModels, model: old, field }, undefined));
  }
  for (const model of left) steps.push(...modelSteps(oldModels, model, 'drop'));
  return steps.toSorted((a, b) => rank(a) - rank(b));
}

/** What is added comes before the steps that read it, and what goes comes after them. */
function rank(step: Step): number {
  if (step.kind === 'column') {
    if (!step.from) return 1;
    return step.to ? 2 : 3;
  }
  if (step.action === 'add') return 0;
  return step.kind === 'table' && step.links ? 4 : 5;
}

function modelSteps(models: ModelIndex, model: Model, action: 'add' | 'drop'): Step[] {
  const home = { ...homeOf(models, model), place: model.singularName };
  if (home.legacy) return [];
  const fields = entries(model.fields);
  const columns = fields.flatMap((field) => (model.isChild ? [] : (columnFor(models, model, field) ?? [])));
  const apart = fields
    .filter((field) => model.isChild || isToMany(field) || isMedia(field))
    .map((field) => ({ models, model, field }))
    .flatMap((side) => (action === 'add' ? fieldSteps(undefined, side) : fieldSteps(side, undefined)));
  return model.isChild ? apart : [{ ...home, kind: 'table', action, columns }, ...apart];
}

function fieldSteps(old: Side | undefined, next: Side | undefined, hints: RowHints = {}): Step[] {
  const { models, model, field } = (next ?? old) as Side;
  const home = { ...homeOf(models, model), place: `${model.singularName}.${field.name}` };
  const [from, to] = [old, next].map((side) => side && columnFor(side.models, side.model, side.field));
  const [gone, come] = [old && storeOf(old, 'drop'), next && storeOf(next, 'add')];
  const isSameStore = gone?.kind === come?.kind && (gone?.kind === 'media' || isSameLinks(gone, come));
  const steps: Step[] = isSameStore ? [] : [gone ?? [], come ?? []].flat();
  if (!hints.renamed?.length && isDeepStrictEqual(comparable(from), comparable(to))) return steps;
  const lookup = old && next && from && to?.target && !from.target && rowsFromValues(old.field, next);
  return [...steps, { ...home, kind: 'column', from, to, ...hints, ...lookup }];
}

function isSameLinks(a: Step | undefined, b: Step | undefined): boolean {
  const ends = (step?: Step): unknown =>
    step?.kind === 'table' && step.columns.map(({ target }) => target?.table);
  return a?.table === b?.table && isDeepStrictEqual(ends(a), ends(b));
}

/** Which column labels the related rows is no part of this one. */
function comparable(column: Column | undefined): unknown {
  return column?.target ? { ...column, target: { ...column.target, key: '' } } : column;
}

/** Where a field keeps what does not fit in a column. */
function storeOf({ models, model, field }: Side, action: 'add' | 'drop'): Step | undefined {
  const home = { ...homeOf(models, model), legacy: undefined, place: `${model.singularName}.${field.name}` };
  if (isMedia(field)) return { ...home, kind: 'media', action, model: model.singularName, field: field.name };
  const target = models.get(looseKey(field.relationCoModelSingularName))?.model;
  if (!target || !ownsJoinTable(field)) return undefined;
  const columns = linkColumns(field, home.table, homeOf(models, target).table);
  return { ...home, kind: 'table', action, table: joinTableOf(model, field, target), columns, links: true };
}

/** Rows can be made from values only where a name is all that a row needs. */
function rowsFromValues(old: Field, { models, field }: Side): Pick<ColumnStep, 'renamed' | 'newRows'> {
  const labels = choicesOf(old);
  const target = models.get(looseKey(field.relationCoModelSingularName))?.model as Model;
  const fields = allFields(models, target);
  const key = userKeyOf(fields, target);
  const needsMore = fields.some(
    (each) => each !== key && each.required && columnFor(models, target, each)?.default === undefined,
  );
  const canMake =
    key?.type === 'shortText' &&
    !needsMore &&
    !isLegacy(target) &&
    !target.isChild &&
    !tableOf(target).startsWith('ss_');
  return { renamed: [...labels], newRows: canMake ? [...labels.values()] : undefined };
}

/** The steps that take these back. What was added to a legacy table stays. */
export function invert(steps: Step[], restoreFrom: string): Step[] {
  return steps
    .filter(({ legacy }) => !legacy)
    .toReversed()
    .map((step): Step => {
      if (step.kind !== 'column')
        return { ...step, restoreFrom, action: step.action === 'add' ? 'drop' : 'add' };
      const { from, to, renamed = [], backfill, newRows, ...home } = step;
      // Two values that were merged can be told apart only in the copy.
      const back = renamed.filter(([, next]) => to?.target || !from?.choices?.includes(next));
      const given = from ? undefined : (backfill ?? to?.default);
      return {
        ...home,
        restoreFrom,
        from: to,
        to: from,
        given,
        renamed: back.map(([old, next]) => [next, old]),
      };
    });
}

/** True if synchronize can be left to do it: no value changes, and no row can stand in the way. */
export function isHarmless(step: Step): boolean {
  if (step.kind !== 'column') return step.action === 'add' && !step.restoreFrom;
  const { from, to } = step;
  if (!to) return false;
  if (!from) {
    const isFilled = to.default !== undefined;
    return (
      step.legacy ||
      (!step.restoreFrom && step.backfill === undefined && (isFilled ? !to.unique : !to.required))
    );
  }
  const stored = ({ name, type, json, target }: Column): unknown => [
    name,
    type,
    json === 'list',
    target?.table,
  ];
  const keepsChoices = !to.choices || Boolean(from.choices?.every((value) => to.choices?.includes(value)));
  const staysUnique = !to.unique || (from.unique !== undefined && from.unique.length <= to.unique.length);
  return (
    isDeepStrictEqual(stored(from), stored(to)) &&
    !step.restoreFrom &&
    !step.renamed?.length &&
    (!to.json || Boolean(from.json)) &&
    (!to.required || Boolean(from.required)) &&
    keepsChoices &&
    staysUnique
  );
}

/** True if, left to synchronize, it would cost values. A new constraint can only stop the app. */
export function canErase(step: Step): boolean {
  if (step.kind !== 'column') return step.action === 'drop';
  const { from, to } = step;
  return (
    from !== undefined && !isHarmless({ ...step, to: to && { ...to, required: false, unique: undefined } })
  );
}
