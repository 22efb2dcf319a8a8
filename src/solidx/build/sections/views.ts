import pull from 'lodash-es/pull.js';
import type { Blueprint } from '../../blueprint/schema.js';
import type { ViewSpec } from '../../blueprint/screens.js';
import { findNamed, type Module, type PlacedModel } from '../../metadata/catalog.js';
import { copyJson, sameJson } from '../../metadata/json.js';
import { kebabCase, labelFor } from '../../metadata/naming.js';
import { entries, isRecord, listAt, strings, type View } from '../../metadata/types.js';
import { VIEW_TYPES, type ViewType } from '../../metadata/vocabulary.js';
import { addMissing, assign, Draft } from '../draft.js';
import { removeEntries, requireOwnModel } from '../lookup.js';
import { actionFor, ensureMenu, menusOf, menusOpening, nestMenu, showMenu } from '../menus.js';
import { setButtons } from '../screens/buttons.js';
import { setCard } from '../screens/cards.js';
import { arrangeForm } from '../screens/form.js';
import { applyLayoutPatch } from '../screens/patch.js';
import type { Screen } from '../screens/screen.js';
import { setEvents, setListing } from '../screens/settings.js';
import { setWidgets } from '../screens/widgets.js';
import { addView, mainView, viewsOf } from '../views.js';
import { removeMenus } from './menus.js';

const LISTS: ViewType[] = ['list', 'tree'];
const KEY_TYPES: Partial<Record<keyof ViewSpec, ViewType[]>> = {
  groupBy: ['kanban'],
  card: ['card', 'kanban'],
  tabs: ['form'],
  columns: ['form'],
  statusBar: ['form'],
  sortable: LISTS,
  filter: ['list'],
  search: [...LISTS, 'kanban', 'card'],
  pageSize: [...LISTS, 'kanban', 'card'],
  buttons: [...LISTS, 'form'],
  widgets: [...LISTS, 'form'],
  events: [...LISTS, 'form'],
};

export function buildViewSpecs(draft: Draft, module: Module, { views = [] }: Blueprint): void {
  const edits = new Map<View, Screen[]>();
  for (const spec of views) {
    const place = `view ${spec.name ?? [spec.model, spec.type].filter(Boolean).join(' ')}`;
    const placed = requireOwnModel(draft, module, place, spec.model);
    if (!placed) continue;
    const own = viewsOf(draft, placed.model);
    const name =
      spec.name && `${placed.model.singularName}-${kebabCase(spec.name).replace(/-view$/, '')}-view`;
    const named = spec.name && name ? (findNamed(own, spec.name) ?? findNamed(own, name)) : undefined;
    const type = typeOf(draft, place, spec, named);
    if (!type) continue;
    const existing = name ? named : mainView(own, type);
    if (spec.remove) {
      if (existing) removeView(draft, place, placed, existing, own);
      continue;
    }
    const view = existing ?? addScreen(draft, placed, type, spec, name);
    assign(view, { displayName: spec.label || undefined });
    if (!isRecord(view.layout)) {
      draft.fault(place, `The layout of ${view.name} is not an object. Mend it first.`);
      continue;
    }
    const screen = { ...placed, draft, place, spec, type, layout: view.layout };
    edit(screen);
    edits.set(view, [...(edits.get(view) ?? []), screen]);
  }
  const doubtful = [...edits.values()].filter((screens) => screens.length > 1 || screens[0]?.spec.patch);
  if (draft.faults.length > 0 || doubtful.length === 0) return;
  const trial = new Draft(draft.catalog, draft.site);
  for (const screens of doubtful) checkRepeatable(trial, screens);
}

function edit(screen: Screen): void {
  if (screen.type === 'form') arrangeForm(screen);
  else setListing(screen);
  if (screen.type === 'kanban' || screen.type === 'card') setCard(screen);
  setWidgets(screen);
  setButtons(screen);
  setEvents(screen);
  applyLayoutPatch(screen);
}

/** A patch by position, or two entries at odds, could change the view again at each application. */
function checkRepeatable(trial: Draft, screens: Screen[]): void {
  const [first] = screens;
  if (!first) return;
  const { draft, place } = first;
  const layout = copyJson(first.layout);
  const earlierFaults = trial.faults.length;
  for (const screen of screens) edit({ ...screen, draft: trial, layout });
  if (trial.faults.length > earlierFaults || !sameJson(layout, first.layout)) {
    draft.fault(
      place,
      'Applied a second time, this would change the view again or fail. In a patch, name a node as /@NAME, not by its position; and send a patch apart from `tabs`, `columns` and `fields`.',
    );
  }
}

function typeOf(draft: Draft, place: string, spec: ViewSpec, named?: View): ViewType | undefined {
  const given = Object.entries(KEY_TYPES).filter(([key]) => spec[key as keyof ViewSpec] !== undefined);
  const stated = spec.type ?? named?.type ?? given[0]?.[1][0] ?? 'list';
  const type = draft.choose(`${place}.type`, stated, VIEW_TYPES, {
    board: 'kanban',
    table: 'list',
    cards: 'card',
  });
  if (!type) return undefined;
  if (named && named.type !== type)
    return draft.fault(place, `${named.name} is a ${named.type} view. Choose another name.`);
  const misplaced = given.filter(([, types]) => !types.includes(type));
  for (const [key, types] of misplaced)
    draft.fault(
      place,
      `\`${key}\` does not work on a ${type} view. Remove it, or use one of: ${types.join(', ')}.`,
    );
  return misplaced.length === 0 ? type : undefined;
}

/** A view with its action, and a menu item beside the model's own, for the same roles. */
function addScreen(draft: Draft, placed: PlacedModel, type: ViewType, spec: ViewSpec, name?: string): View {
  const { module } = placed;
  const [sibling] = menusOf(placed);
  const view = addView(draft, placed, type, name);
  if (type === 'form') return view;
  const suffix = { kanban: ' Board', card: ' Cards', tree: ' Tree', list: '' }[type];
  view.displayName = spec.label || (spec.name ? labelFor(spec.name) : view.displayName + suffix);
  const menuName = `${view.name.replace(/(-list)?-view$/, '')}-menu-item`;
  const menu = ensureMenu(draft, module, menuName, view.displayName, actionFor(draft, placed, view));
  const parent = entries(module.document.menus).find((each) => each.name === sibling?.parentMenuItemUserKey);
  if (parent) nestMenu(draft, module, menu, parent);
  showMenu(module, menu, strings(sibling?.roles));
  for (const allowed of switchers(viewsOf(draft, placed.model))) addMissing(allowed, [type]);
  return view;
}

function removeView(
  draft: Draft,
  place: string,
  { module, model }: PlacedModel,
  view: View,
  own: View[],
): void {
  if (['list', 'tree', 'form'].some((type) => view.name === `${model.singularName}-${type}-view`)) {
    draft.fault(place, `SolidX's generator would bring ${view.name} back. Change it instead.`);
    return;
  }
  const actions = listAt(module.document, 'actions').filter(({ viewUserKey }) => viewUserKey === view.name);
  const menus = menusOpening(module.document, actions);
  removeMenus(draft, module, menus);
  removeEntries(draft, module, 'actions', actions);
  removeEntries(draft, module, 'views', [view]);
  if (!own.some((other) => other !== view && other.type === view.type))
    for (const allowed of switchers(own)) pull(allowed, view.type);
}

/** The lists of view types that these views let people switch to. */
function switchers(views: View[]): string[][] {
  return views.map(({ layout }) => layout?.attrs?.allowedViews).filter(Array.isArray);
}
