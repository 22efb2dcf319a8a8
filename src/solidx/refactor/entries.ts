import { text } from '../check/issue.js';
import {
  ALL_SECTIONS,
  entriesOf,
  holderOf,
  LAYOUT_MENTIONS,
  NEEDS,
  nameOf,
  type Section,
  titleOf,
} from '../check/sections.js';
import type { Catalog } from '../metadata/catalog.js';
import { type Entry, isRecord } from '../metadata/types.js';

/** Removes these entries and all that cannot stand without them, and gives the titles of those. */
export function removeWithDependants(catalog: Catalog, doomed: Set<Entry>): string[] {
  const gone = new Set<string>();
  const isGone = (section: Section, name: unknown): boolean => gone.has(`${section} ${text(name)}`);
  const titles: string[] = [];
  const menus = catalog.modules.flatMap((module) => entriesOf(module, 'menus'));
  const parents = new Set(menus.map((menu) => menu.parentMenuItemUserKey));

  const sweep = (section: Section, isDoomed: (entry: Entry) => boolean): void => {
    for (const module of catalog.modules) {
      const leaving = new Set<unknown>(entriesOf(module, section).filter(isDoomed));
      if (leaving.size === 0) continue;
      const holder = holderOf(module, section);
      holder[section] = (holder[section] as unknown[]).filter((entry) => !leaving.has(entry));
      for (const entry of leaving as Set<Entry>) {
        gone.add(`${section} ${nameOf(section, entry)}`);
        if (section !== 'models') titles.push(titleOf(section, entry));
      }
    }
  };
  const isStranded = (entry: Entry): boolean => NEEDS.some(([key, section]) => isGone(section, entry[key]));
  // Each section comes after those that it depends on. A menu with children waits for them.
  for (const section of ALL_SECTIONS)
    sweep(section, (entry) => doomed.has(entry) || (isStranded(entry) && !parents.has(entry.name)));
  const left = catalog.modules.flatMap((module) => entriesOf(module, 'menus'));
  const stillParents = new Set(left.map((menu) => menu.parentMenuItemUserKey));
  for (const menu of left.filter(isStranded)) menu.actionUserKey = '';
  sweep('menus', ({ name, actionUserKey }) => parents.has(name) && !stillParents.has(name) && !actionUserKey);

  for (const view of catalog.modules.flatMap((module) => entriesOf(module, 'views'))) {
    const attrs = isRecord(view.layout) && view.layout.attrs;
    if (!isRecord(attrs)) continue;
    for (const [key, section] of LAYOUT_MENTIONS) if (isGone(section, attrs[key])) delete attrs[key];
  }
  return titles;
}
