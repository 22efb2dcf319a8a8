import type { Module, PlacedModel } from '../metadata/catalog.js';
import { kebabCase, looseKey, upperFirst } from '../metadata/naming.js';
import {
  type Action,
  type Entry,
  entries,
  type Menu,
  type ModuleDocument,
  strings,
  type View,
} from '../metadata/types.js';
import { addMissing, assign, type Draft, listIn } from './draft.js';
import type { NamedModel } from './models.js';

/** False if the name is in use. Use by another module is a fault, since SolidX would take the entry from there. */
export function isNameFree(
  draft: Draft,
  module: Module,
  section: 'views' | 'actions' | 'menus',
  name: string,
): boolean {
  const owner = draft.everyModule.find(({ document }) => {
    const items: { name: string }[] | undefined = document[section];
    return Array.isArray(items) && items.some((item) => item?.name === name);
  });
  if (owner && owner !== module) {
    draft.fault(
      name,
      `The module ${owner.name} already has ${name} among its ${section}. Choose another name.`,
    );
  }
  return !owner;
}

/** The name of the action that opens the view, which is added if there is none. */
export function actionFor(draft: Draft, { module, model }: PlacedModel, view: View): string {
  const existing = entries(module.document.actions).find(({ viewUserKey }) => viewUserKey === view.name);
  if (existing) return existing.name;
  const name = `${view.name.replace(/-view$/, '')}-action`;
  if (isNameFree(draft, module, 'actions', name)) {
    listIn(module.document, 'actions').push({
      ...routeAction(module.name, name, `${model.displayName} ${upperFirst(view.type)} Action`, ''),
      type: 'solid',
      viewUserKey: view.name,
      modelUserKey: model.singularName,
    });
  }
  return name;
}

export function routeAction(module: string, name: string, displayName: string, route: string): Action {
  return {
    name,
    displayName,
    type: 'custom',
    domain: '',
    context: '',
    customComponent: route,
    customIsModal: true,
    serverEndpoint: '',
    viewUserKey: '',
    moduleUserKey: module,
    modelUserKey: '',
  };
}

/** The module's menu of this name, which is added if it is absent. */
export function ensureMenu(draft: Draft, module: Module, name: string, label: string, action: string): Menu {
  const existing = entries(module.document.menus).find((menu) => menu.name === name);
  if (existing) return existing;
  const menu = newMenu(module, name, label, action);
  if (isNameFree(draft, module, 'menus', name)) listIn(module.document, 'menus').push(menu);
  return menu;
}

function newMenu(module: Module, name: string, displayName: string, actionUserKey: string): Menu {
  const last = entries(module.document.menus).reduce(
    (most, menu) => Math.max(most, Number(menu.sequenceNumber) || 0),
    0,
  );
  return {
    name,
    displayName,
    sequenceNumber: last + 1,
    actionUserKey,
    moduleUserKey: module.name,
    parentMenuItemUserKey: '',
  };
}

/** The menus that open one of the model's views. */
export function menusOf({ module: { document }, model }: PlacedModel): Menu[] {
  const actions = entries(document.actions).filter((action) => action.modelUserKey === model.singularName);
  return menusOpening(document, actions);
}

export function menusOpening(document: ModuleDocument, actions: Entry[]): Menu[] {
  const names = new Set(actions.map(({ name }) => name));
  return entries(document.menus).filter((menu) => names.has(menu.actionUserKey));
}

export function placeMenu(draft: Draft, named: NamedModel): void {
  const { module, model, spec } = named;
  if (!spec.icon && !spec.menu) return;
  const [menu] = menusOf(named);
  if (!menu) {
    draft.fault(model.singularName, 'The model has no menu item, so remove `menu` and `icon`.');
    return;
  }
  assign(menu, { iconName: spec.icon || undefined });
  if (spec.menu) nestMenu(draft, module, menu, ensureGroup(draft, module, spec.menu));
}

export function findGroup(module: Module, label: string): Menu | undefined {
  const menus = entries(module.document.menus);
  const keys = [label, groupName(module, label)].map(looseKey);
  return menus.find(
    (menu) =>
      [menu.name, menu.displayName].some((name) => keys.includes(looseKey(name))) &&
      (!menu.actionUserKey || menus.some((child) => child.parentMenuItemUserKey === menu.name)),
  );
}

export function ensureGroup(draft: Draft, module: Module, label: string): Menu {
  return findGroup(module, label) ?? ensureMenu(draft, module, groupName(module, label), label, '');
}

function groupName(module: Module, label: string): string {
  return `${module.name}-${kebabCase(label)}-group`;
}

export function nestMenu(draft: Draft, module: Module, menu: Menu, parent: Menu): void {
  const chain = menuChain(module, parent);
  if (chain.includes(menu)) {
    draft.fault(`menu ${menu.displayName}`, `It cannot go under ${parent.displayName}, which is inside it.`);
    return;
  }
  menu.parentMenuItemUserKey = parent.name;
  // The seeder drops the link to a parent that it has not met yet.
  const menus = listIn(module.document, 'menus');
  chain.reduce((child, above) => {
    if (menus.indexOf(above) > menus.indexOf(child))
      menus.splice(menus.indexOf(child), 0, ...menus.splice(menus.indexOf(above), 1));
    return above;
  }, menu);
  showMenu(module, menu, strings(menu.roles));
}

/** Roles are not inherited, so they go on every menu above this one too. */
export function showMenu(module: Module, menu: Menu, roles: string[]): void {
  if (roles.length === 0) return;
  for (const item of menuChain(module, menu)) addMissing(listIn(item, 'roles'), roles);
}

/** The menu, and then those above it. */
function menuChain(module: Module, menu: Menu): Menu[] {
  const chain = new Set([menu]);
  for (const item of chain) {
    const parent = entries(module.document.menus).find((other) => other.name === item.parentMenuItemUserKey);
    if (parent) chain.add(parent);
  }
  return [...chain];
}
