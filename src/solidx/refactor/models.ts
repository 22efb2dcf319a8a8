import { text } from '../check/issue.js';
import { entriesOf } from '../check/sections.js';
import type { Catalog } from '../metadata/catalog.js';
import { walk } from '../metadata/json.js';
import { kebabCase } from '../metadata/naming.js';
import { permissionPrefix } from '../metadata/permissions.js';
import { type Entry, isRecord } from '../metadata/types.js';

const MODEL_KEYS = [
  'modelUserKey',
  'modelMetadataUserKey',
  'parentModelUserKey',
  'relationCoModelSingularName',
  'modelName',
];
const ENTRY_KEYS = ['viewUserKey', 'actionUserKey', 'parentMenuItemUserKey', 'createAction', 'editAction'];
const IN_TEXT = /("modelName"\s*:\s*"|\$\{data:)(\w+)/g;
const IN_ROUTE = /(\/api\/|\/admin\/core\/[\w-]+\/)([\w-]+)/g;

/** `lead-list-view` once `lead` is `prospect`. */
export function renamedEntry(name: string, renames: Map<string, string>): string {
  return name.replace(/^[^-]+(?=-)/, (model) => renames.get(model) ?? model);
}

/** Has everything that names these models, or is named after them, use their new names. */
export function renameModelReferences({ modules }: Catalog, renames: Map<string, string>): void {
  const spelt = (spell: (name: string) => string): Map<string, string> =>
    new Map([...renames].map(([from, to]) => [spell(from), spell(to)]));
  const [routes, prefixes] = [spelt(kebabCase), spelt(permissionPrefix)];
  const screens = new Map<string, string>();
  for (const module of modules) {
    for (const entry of (['views', 'actions', 'menus'] as const).flatMap((each) => entriesOf(module, each))) {
      const name = renamedEntry(text(entry.name), renames);
      if (name === text(entry.name)) continue;
      screens.set(text(entry.name), name);
      entry.name = name;
    }
  }
  const after = (names: Map<string, string>) => (_: string, lead: string, name: string) =>
    lead + (names.get(name) ?? name);
  const renamed = (key: string, value: string): string => {
    if (MODEL_KEYS.includes(key)) return renames.get(value) ?? value;
    if (ENTRY_KEYS.includes(key)) return screens.get(value) ?? value;
    return value
      .replace(/^()(\w+Controller\.)/, after(prefixes))
      .replace(IN_TEXT, after(renames))
      .replace(IN_ROUTE, after(routes));
  };
  for (const { document } of modules) {
    walk(document, (holder) => {
      for (const [key, value] of Object.entries(holder))
        if (typeof value === 'string') holder[key] = renamed(key, value);
    });
  }
}

/** Takes the permissions, triggers and test records of these models out of the lists that hold them. */
export function dropModelMentions({ modules }: Catalog, models: Set<string>): void {
  const prefixes = new Set([...models].map(permissionPrefix));
  const mentions = (item: unknown): boolean =>
    isRecord(item)
      ? models.has(text(item.modelUserKey ?? item.modelName))
      : prefixes.has(text(item).replace(/\..*/, '.'));
  for (const { document } of modules) {
    walk(document, (holder: Entry) => {
      for (const key of ['permissions', 'computedFieldTriggerConfig', 'data']) {
        const list = holder[key];
        if (!Array.isArray(list) || !list.some(mentions)) continue;
        const kept = list.filter((item) => !mentions(item));
        // To SolidX, a role's empty list means every permission.
        if (kept.length === 0 && key === 'permissions' && holder !== document) delete holder[key];
        else holder[key] = kept;
      }
    });
  }
}
