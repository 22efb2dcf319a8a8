import difference from 'lodash-es/difference.js';
import differenceBy from 'lodash-es/differenceBy.js';
import { counted } from '../runtime/text.js';
import { changedEntries, changedModels, type ModelChange } from './compare.js';
import { someOf } from './faults.js';
import type { Catalog, Module } from './metadata/catalog.js';
import { describeRole, describeType } from './metadata/describe.js';
import { sameJson } from './metadata/json.js';
import { choicesOf } from './metadata/storage.js';
import { entries, type Field, strings } from './metadata/types.js';
import { summariseSections } from './summarise-sections.js';

const MOST_NAMES_SHOWN = 6;
const BLUEPRINT_NAMES: Record<string, string> = { defaultValue: 'default', displayName: 'label' };

/** How a module differs from what the catalog holds, in plain words. */
export function summarise(catalog: Catalog, module: Module): string[] {
  const before = catalog.modules.find(({ name }) => name === module.name)?.document;
  const after = module.document;
  const settings = before && differences(before.moduleMetadata, after.moduleMetadata, 'models');
  const heading = before
    ? settings && `Change the module ${module.name}: ${settings}`
    : `Create the module ${module.name}`;

  const screens = (['views', 'actions', 'menus'] as const).map((section) => {
    const [old, now] = [before, after].map((document) => entries<{ name: string }>(document?.[section]));
    const changes = changedEntries(old, now, ({ name }) => name);
    const updated = changes.filter((change) => change.before).map((change) => change.after.name);
    const added = changes.length - updated.length;
    const removed = differenceBy(old, now ?? [], 'name');
    const kind = section.slice(0, -1);
    return {
      added: added > 0 ? [counted(added, kind)] : [],
      updated,
      removed: removed.map(({ name }) => `the ${kind} ${name}`),
    };
  });
  const added = screens.flatMap((each) => each.added);
  const updated = screens.flatMap((each) => each.updated);
  const removed = screens.flatMap((each) => each.removed);

  const roles = changedEntries(before?.roles, after.roles, ({ name }) => name).map((change) => {
    const granted = difference(strings(change.after.permissions), strings(change.before?.permissions));
    if (change.before && granted.length === 0) return undefined;
    const role = describeRole({
      name: change.after.name,
      permissions: granted.length > 0 ? granted : undefined,
    });
    return `${change.before ? 'Grant more to' : 'Add'} the role ${role}`;
  });

  return [
    heading,
    ...changedModels(catalog, module).flatMap(summariseModel),
    added.length > 0 && `Add ${added.join(', ')}`,
    updated.length > 0 &&
      `Update ${updated.length > MOST_NAMES_SHOWN ? `${updated.length} views and menus` : updated.join(', ')}`,
    removed.length > 0 && `Remove ${someOf(removed)}`,
    ...roles,
    ...summariseSections(before, after),
  ].filter((line): line is string => Boolean(line));
}

function summariseModel({ model, before, fields }: ModelChange): string[] {
  const name = model.singularName;
  if (!before) return [`Add the model ${name}: ${fields.map(({ after }) => fieldInWords(after)).join(', ')}`];
  const settings = differences(before, model, 'fields');
  return [
    ...(settings ? [`Change ${name}: ${settings}`] : []),
    ...fields.map((field) =>
      field.before
        ? `Change ${name}.${field.after.name}: ${fieldDifferences(field.before, field.after)}`
        : `Add the field ${name}.${fieldInWords(field.after)}`,
    ),
  ];
}

function fieldInWords(field: Field): string {
  const traits = [
    field.type === 'selectionStatic' ? 'choice' : field.type !== 'shortText' && describeType(field),
    field.required && 'required',
    field.unique && 'unique',
    field.relationCascade === 'cascade' && 'deleted with it',
  ].filter(Boolean);
  return traits.length > 0 ? `${field.name} (${traits.join(', ')})` : field.name;
}

function fieldDifferences(before: Field, after: Field): string {
  const isRetyped =
    before.type !== after.type || (after.type === 'relation' && describeType(before) !== describeType(after));
  return isRetyped ? `from ${describeType(before)} to ${describeType(after)}` : differences(before, after);
}

function differences(
  before: Record<string, unknown>,
  after: Record<string, unknown>,
  except?: string,
): string {
  return Object.keys({ ...before, ...after })
    .filter((key) => key !== except && !sameJson(before[key], after[key]))
    .map((key) => differenceInWords(key, before, after))
    .join(', ');
}

function differenceInWords(
  key: string,
  before: Record<string, unknown>,
  after: Record<string, unknown>,
): string {
  const value = after[key];
  if (key === 'required' || key === 'unique') return `${value ? 'now' : 'no longer'} ${key}`;
  if (key === 'selectionStaticValues') return choiceDifferences(before as Field, after as Field);
  const name = BLUEPRINT_NAMES[key] ?? key;
  return value == null ? `no ${name}` : `${name} becomes ${JSON.stringify(value)}`;
}

function choiceDifferences(before: Field, after: Field): string {
  const [old, now] = [choicesOf(before), choicesOf(after)];
  const values = [...now.keys()];
  const changes = {
    gains: values.filter((value) => !old.has(value)),
    loses: difference([...old.keys()], values),
    relabels: values.filter((value) => old.has(value) && old.get(value) !== now.get(value)),
  };
  const told = Object.entries(changes).filter(([, changed]) => changed.length > 0);
  return (
    told
      .map(([verb, changed]) => `${verb} ${someOf(changed.map((value) => JSON.stringify(value)))}`)
      .join('; ') || 'its choices are reordered'
  );
}
