import { isEqual, omit, union } from 'lodash-es';
import { modelsOf } from '../../src/solidx/metadata/catalog.js';
import { type Entry, entries, type View } from '../../src/solidx/metadata/types.js';
import type { Case, Evidence } from '../case.js';
import { fieldsShown } from '../snapshot.js';

const GENERATED =
  /^solid-(api\/src\/[^/]+\/(metadata\/|[^/]+\.module\.ts$|(controllers|dtos|entities|repositories|services|migrations)\/)|ui\/src\/)/;

/** What was changed or lost although the request did not call for it. */
export function* collateralFaults(wanted: Case, evidence: Evidence): Generator<string> {
  const { before, after } = evidence;
  const mayChange = wanted.module !== undefined;
  const changed = union(Object.keys(before.files), Object.keys(after.files)).filter(
    (path) => before.files[path] !== after.files[path] && !(mayChange && GENERATED.test(path)),
  );
  if (changed.length > 0) yield `These files should not have changed: ${changed.slice(0, 5).join(', ')}.`;
  if (!mayChange) return;

  for (const module of after.modules) {
    const isNew = !before.modules.some(({ name }) => name === module.name);
    if (isNew && modelsOf(module).length === 0) yield `The empty module ${module.name} was not asked for.`;
  }
  yield* lostFromModels(wanted, evidence);
  yield* strayEntries(wanted, evidence);
}

function* lostFromModels({ gone = [], edited = [] }: Case, { before, after }: Evidence): Generator<string> {
  for (const old of before.models) {
    const owner = old.singularName;
    const model = after.model(owner);
    if (gone.includes(owner) !== !model) yield `The model ${owner} ${model ? 'is still there' : 'was lost'}.`;
    if (!model) continue;
    const free = [
      'fields',
      ...(gone.includes(`${owner}.${old.userKeyFieldUserKey}`) ? ['userKeyFieldUserKey'] : []),
    ];
    const altered = union(Object.keys(old), Object.keys(model)).filter(
      (key) => !free.includes(key) && !isEqual(old[key], model[key]),
    );
    if (altered.length > 0) yield `The ${altered.join(', ')} of ${owner} changed.`;

    for (const field of entries(old.fields)) {
      const place = `${owner}.${field.name}`;
      const now = entries(model.fields).find(({ name }) => name === field.name);
      if (gone.includes(place) !== !now) yield `${place} ${now ? 'is still there' : 'was lost'}.`;
      else if (now && !edited.includes(place) && !isEqual(field, now)) yield `${place} was changed.`;
    }
  }
}

function* strayEntries({ touches = {}, gone = [] }: Case, { before, after }: Evidence): Generator<string> {
  const hasNewModel = after.models.some(({ singularName }) => !before.model(singularName));
  const isRemoved = (entry: Entry): boolean => gone.some((model) => nameOf(entry).startsWith(`${model}-`));
  const sections = [...before.modules, ...after.modules].flatMap(({ document }) => Object.keys(document));

  for (const section of new Set(sections)) {
    const [olds, news] = [before.section(section), after.section(section)];
    const isFree = (entry: Entry): boolean => touches[section]?.test(nameOf(entry)) ?? false;
    const comesWithModels = hasNewModel && ['views', 'actions', 'menus'].includes(section);
    for (const entry of news) {
      if (olds.some((old) => nameOf(old) === nameOf(entry)) || isFree(entry) || comesWithModels) continue;
      yield `${nameOf(entry)} in ${section} was not asked for.`;
    }
    for (const old of olds.filter((entry) => !isRemoved(entry))) {
      const now = news.find((entry) => nameOf(entry) === nameOf(old));
      if (!now) yield `${nameOf(old)} in ${section} was lost.`;
      else if (isFree(old)) continue;
      else if (section === 'views') yield* viewFaults(old as View, now as View, { before, after });
      else if (!isEqual(omit(old, 'sequenceNumber'), omit(now, 'sequenceNumber'))) {
        yield `${nameOf(old)} in ${section} was changed.`;
      }
    }
  }
}

/** A view may follow its model's fields, but must keep those that remain. */
function* viewFaults(old: View, now: View, { before, after }: Omit<Evidence, 'events'>): Generator<string> {
  const [had, has] = [before, after].map((snapshot) =>
    entries(snapshot.model(old.modelUserKey ?? '')?.fields).map(({ name }) => name),
  );
  const shown = fieldsShown(now.layout);
  const dropped = fieldsShown(old.layout).filter((name) => has?.includes(name) && !shown.includes(name));
  if (dropped.length > 0) yield `${old.name} no longer shows ${dropped.join(', ')}.`;
  else if (isEqual(had, has) && !isEqual(old, now)) yield `${old.name} was changed.`;
}

function nameOf(entry: Entry): string {
  return String(entry.name ?? entry.sequenceName ?? JSON.stringify(entry));
}
