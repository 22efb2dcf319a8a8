import pluralize from 'pluralize';
import { groupBy } from '../group-by.js';
import { allFields, type PlacedModel } from '../metadata/catalog.js';
import { labelFor } from '../metadata/naming.js';
import { entries, type Field, isRecord, type LayoutNode, type Model, type View } from '../metadata/types.js';
import type { ViewType } from '../metadata/vocabulary.js';
import { type Draft, listIn } from './draft.js';
import {
  addToForm,
  cardLayout,
  formLayout,
  listLayout,
  listNode,
  showOnly,
  shows,
  suitsForm,
  suitsList,
} from './layouts.js';
import { requireField } from './lookup.js';
import { actionFor, ensureMenu, isNameFree, placeMenu } from './menus.js';
import type { NamedModel } from './models.js';

const USER_FIELDS = ['fullName', 'username', 'email', 'mobile', 'active'];

/** Gives each new model its screens, and puts each new field on the screens that its model has. */
export function buildViews(draft: Draft, named: NamedModel[]): void {
  const views = groupBy(
    draft.catalog.modules.flatMap(({ document }) => entries(document.views)),
    (view) => view.modelUserKey,
  );
  for (const { model } of draft.models.values())
    showNewFields(draft, model, views.get(model.singularName) ?? []);

  for (const each of named) {
    const { model, spec } = each;
    const isWanted =
      draft.added.has(model) || spec.list || entries(model.fields).some((field) => draft.added.has(field));
    const own = views.get(model.singularName) ?? (isWanted ? addScreens(draft, each) : []);
    if (spec.list?.length) setColumns(draft, each, own, spec.list);
    placeMenu(draft, each);
  }
}

function showNewFields(draft: Draft, model: Model, views: View[]): void {
  const fields = allFields(draft.models, model);
  for (const field of fields.filter((each) => draft.added.has(each))) {
    for (const { type, layout } of views) {
      if (!isRecord(layout) || shows(layout, field.name)) continue;
      if (type === 'form' && suitsForm(field)) addToForm(layout, field, fields);
      if ((type === 'list' || type === 'tree') && suitsList(field))
        listIn(layout, 'children').push(listNode(field));
    }
  }
}

/** The names are the ones that SolidX's own generator looks for, so it adds no second set. */
function addScreens(draft: Draft, placed: PlacedModel): View[] {
  const [list, tree, form] = [
    addView(draft, placed, 'list'),
    addView(draft, placed, 'tree'),
    addView(draft, placed, 'form'),
  ];
  const action = actionFor(draft, placed, list);
  actionFor(draft, placed, tree);
  ensureMenu(draft, placed.module, `${placed.model.singularName}-menu-item`, list.displayName ?? '', action);
  return [list, tree, form];
}

export function addView(
  draft: Draft,
  { module, model }: PlacedModel,
  type: ViewType,
  name = `${model.singularName}-${type}-view`,
): View & { layout: LayoutNode } {
  const own = entries(model.fields);
  // The rest of what a child inherits from user is passwords, tokens and roles.
  const fields = allFields(draft.models, model).filter(
    (field) => own.includes(field) || model.parentModelUserKey !== 'user' || USER_FIELDS.includes(field.name),
  );
  const label = model.displayName ?? labelFor(model.singularName);
  const layout =
    type === 'form'
      ? formLayout(label, fields.filter(suitsForm))
      : type === 'kanban' || type === 'card'
        ? cardLayout(type, fields)
        : listLayout(type, fields.filter(suitsList));
  const view = {
    name,
    displayName: type !== 'form' && /[a-z]$/i.test(label) ? pluralize(label) : label,
    type,
    context: '{}',
    moduleUserKey: module.name,
    modelUserKey: model.singularName,
    layout,
  };
  if (isNameFree(draft, module, 'views', name)) listIn(module.document, 'views').push(view);
  return view;
}

/** Of a model's views, the one of this type that SolidX opens. */
export function mainView(views: View[], type: string): View | undefined {
  const ofType = views.filter((view) => view.type === type);
  const usual = ofType.find(({ name, modelUserKey }) => name === `${modelUserKey}-${type}-view`);
  return usual ?? ofType[0];
}

function setColumns(draft: Draft, { model }: PlacedModel, views: View[], names: string[]): void {
  const place = `${model.singularName}.list`;
  const columns = listableFields(draft, place, model, names);
  const layouts = entries(['list', 'tree'].map((type) => mainView(views, type)?.layout as LayoutNode));
  if (layouts.length === 0) draft.fault(place, 'The model has no list view whose columns could be set.');
  for (const layout of layouts) showOnly(layout, columns);
}

export function listableFields(draft: Draft, place: string, model: Model, names: string[]): Field[] {
  const found = names.flatMap((name) => requireField(draft, place, model, name, isNotPassword) ?? []);
  return [...new Set(found)];
}

function isNotPassword(field: Field): boolean {
  return field.type !== 'password';
}

export function viewsOf(draft: Draft, model: Model): View[] {
  return draft.catalog.modules.flatMap(({ document }) =>
    entries(document.views).filter((view) => view.modelUserKey === model.singularName),
  );
}
