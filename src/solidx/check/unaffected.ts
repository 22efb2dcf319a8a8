import { type Catalog, modelsOf } from '../metadata/catalog.js';
import { sameJson } from '../metadata/json.js';
import { type Entry, entries, type Model, strings } from '../metadata/types.js';
import { text } from './issue.js';
import { Names } from './scope.js';
import { ALL_SECTIONS } from './sections.js';

/** The bulk of any project. The entries of the other sections are always checked. */
const BULK = ['models', 'views', 'actions'] as const;
type Bulk = (typeof BULK)[number];

/** Only under these keys do the rules follow more than one relation from an entry's model. */
const FAR_REACHING = /"(predefinedSearches|inlineCreateLayout|inlineListLayout)"/;
/** Past this many, checking an entry is quicker than searching it. */
const MOST_NAMES_SOUGHT = 50;

/** By name: the models that differ, and the entries and fields that are gone. */
interface Effect {
  changedModels: Set<string>;
  lostEntries: string[];
  lostFields: string[];
}

/** The parts of both catalogs whose faults the change from one to the other cannot add to. */
export function unaffectedParts(before: Catalog, after: Catalog): Set<unknown> {
  const [old, now] = [new Names(before), new Names(after)];
  const isKept = (section: Bulk, name: string): boolean => {
    const [was, is] = [old.in(section).get(name), now.in(section).get(name)];
    return was?.module.name === is?.module.name && sameJson(was?.entry, is?.entry);
  };
  const effect = {
    changedModels: new Set([...now.in('models').keys()].filter((name) => !isKept('models', name))),
    lostEntries: ALL_SECTIONS.flatMap((section) =>
      [...old.in(section).keys()].filter((name) => !now.in(section).has(name)),
    ),
    lostFields: lostFields(old, now),
  };
  const parts = new Set<unknown>();
  for (const { section, name, entry } of beyondReach(now, effect))
    if (isKept(section, name)) parts.add(entry).add(old.in(section).get(name)?.entry);
  // A declared permission needs only its model, or its controller.
  if ([...old.in('models').keys()].every((name) => now.in('models').has(name))) {
    for (const { document } of before.modules)
      for (const name of strings(document.permissions)) parts.add(name);
  }
  return parts;
}

/** The parts that cannot refer to these models, fields or other entries. */
export function partsApartFrom(catalog: Catalog, subjects: Entry[]): Set<unknown> {
  const names = new Names(catalog);
  const owners = names.modules
    .flatMap(modelsOf)
    .filter((model) => [model, ...entries(model.fields)].some((part) => subjects.includes(part)));
  const fields = new Set<Entry>(owners.flatMap((model) => entries(model.fields)));
  const nameOf = (subject: Entry): string => text(subject.singularName ?? subject.name);
  const effect = {
    changedModels: new Set(owners.map(({ singularName }) => singularName)),
    lostEntries: subjects.filter((each) => !fields.has(each)).map(nameOf),
    lostFields: subjects.filter((each) => fields.has(each)).map(nameOf),
  };
  return new Set(Array.from(beyondReach(names, effect), ({ entry }) => entry));
}

/** The entries that name nothing lost, and whose model neither is, inherits from nor points at a changed one. */
function* beyondReach(
  names: Names,
  effect: Effect,
): Generator<{ section: Bulk; name: string; entry: Entry }> {
  const hasChanged = (model: Model | undefined): boolean =>
    model !== undefined &&
    names.lineage(model).some(({ singularName }) => effect.changedModels.has(singularName));
  const isTouched = (model: Model): boolean =>
    hasChanged(model) ||
    [...names.fieldsOf(model).values()].some((field) => hasChanged(names.targetOf(field)));
  const touched = new Set<unknown>(
    names.modules
      .flatMap(modelsOf)
      .filter(isTouched)
      .map(({ singularName }) => singularName),
  );
  for (const section of BULK) {
    for (const [name, { entry }] of names.in(section)) {
      const model = section === 'models' ? name : entry.modelUserKey;
      if (!touched.has(model) && !namesLost(entry, effect)) yield { section, name, entry };
    }
  }
}

function namesLost(entry: Entry, { lostEntries, lostFields }: Effect): boolean {
  if (lostEntries.length + lostFields.length === 0) return false;
  const json = JSON.stringify(entry);
  const lost = FAR_REACHING.test(json) ? lostEntries.concat(lostFields) : lostEntries;
  return (
    lost.length > MOST_NAMES_SOUGHT || lost.some((name) => json.includes(JSON.stringify(name).slice(1, -1)))
  );
}

/** A relation that now leads elsewhere counts too. */
function lostFields(old: Names, now: Names): string[] {
  return old.modules.flatMap(modelsOf).flatMap((model) => {
    const successor = now.model(model.singularName);
    return [...old.fieldsOf(model)].flatMap(([name, field]) => {
      const next = successor && now.fieldsOf(successor).get(name);
      return next && next.relationCoModelSingularName === field.relationCoModelSingularName ? [] : name;
    });
  });
}
