import { type Catalog, modelsOf } from '../metadata/catalog.js';
import { sameJson } from '../metadata/json.js';
import { type Entry, type Model, strings } from '../metadata/types.js';
import { Names } from './scope.js';
import { ALL_SECTIONS, entriesOf } from './sections.js';

/** The bulk of any project. The entries of the other sections are always checked. */
const BULK = ['models', 'views', 'actions'] as const;
/** Past this many, checking an entry is quicker than searching it. */
const MOST_NAMES_SOUGHT = 50;

/**
 * The parts of both catalogs whose faults the change cannot add to: each is the same on both sides, as are its model
 * and the models that this inherits from or points at, and it names nothing that is gone.
 */
export function unaffectedParts(before: Catalog, after: Catalog): Set<unknown> {
  const [old, now] = [new Names(before), new Names(after)];
  const isKept = (section: (typeof BULK)[number], name: string): boolean => {
    const [was, is] = [old.in(section).get(name), now.in(section).get(name)];
    return was?.module.name === is?.module.name && sameJson(was?.entry, is?.entry);
  };
  const changed = new Set([...now.in('models').keys()].filter((name) => !isKept('models', name)));
  const hasChanged = (model: Model | undefined): boolean =>
    model !== undefined && now.lineage(model).some(({ singularName }) => changed.has(singularName));
  const touched = new Set(
    now.modules
      .flatMap(modelsOf)
      .filter(
        (model) =>
          hasChanged(model) ||
          [...now.fieldsOf(model).values()].some((field) => hasChanged(now.targetOf(field))),
      )
      .map(({ singularName }) => singularName),
  );
  const lost = lostNames(old, now);
  const parts = new Set<unknown>();
  for (const section of BULK) {
    for (const [name, { entry }] of now.in(section)) {
      const model = section === 'models' ? name : String(entry.modelUserKey);
      if (touched.has(model) || !isKept(section, name) || mentions(entry, lost)) continue;
      parts.add(entry).add(old.in(section).get(name)?.entry);
    }
  }
  // A declared permission needs only its model, or its controller.
  if ([...old.in('models').keys()].every((name) => now.in('models').has(name))) {
    for (const { document } of before.modules)
      for (const name of strings(document.permissions)) parts.add(name);
  }
  return parts;
}

/** The parts that cannot refer to anything by one of these names. */
export function partsWithout({ core, modules }: Catalog, names: string[]): Set<unknown> {
  const all = [core, ...modules].flatMap((module) => BULK.flatMap((section) => entriesOf(module, section)));
  // A relation that names no inverse means its own model's name, perhaps with an s.
  const stems = names.map((name) => name.replace(/s$/, ''));
  return new Set(all.filter((entry) => !mentions(entry, stems)));
}

/** Of the entries that are gone, and of the fields that are gone or lead elsewhere. */
function lostNames(old: Names, now: Names): string[] {
  const entries = ALL_SECTIONS.flatMap((section) =>
    [...old.in(section).keys()].filter((name) => !now.in(section).has(name)),
  );
  const fields = old.modules.flatMap(modelsOf).flatMap((model) => {
    const successor = now.model(model.singularName);
    return [...old.fieldsOf(model)].flatMap(([name, field]) => {
      const next = successor && now.fieldsOf(successor).get(name);
      return next && next.relationCoModelSingularName === field.relationCoModelSingularName ? [] : name;
    });
  });
  return [...new Set([...entries, ...fields])];
}

function mentions(entry: Entry, names: string[]): boolean {
  if (names.length === 0 || names.length > MOST_NAMES_SOUGHT) return names.length > 0;
  const json = JSON.stringify(entry);
  return names.some((name) => json.includes(JSON.stringify(name).slice(1, -1)));
}
