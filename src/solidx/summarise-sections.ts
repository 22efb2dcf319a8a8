import { counted } from '../runtime/text.js';
import { descendants, fieldNodes } from './build/layouts.js';
import type { FileChange } from './changeset/types.js';
import { changedEntries } from './compare.js';
import { someOf } from './faults.js';
import { groupBy } from './group-by.js';
import { describeRole } from './metadata/describe.js';
import { describeFilter } from './metadata/filters.js';
import { sameJson } from './metadata/json.js';
import {
  type Entry,
  entries,
  isRecord,
  type LayoutNode,
  listAt,
  type Menu,
  type ModuleDocument,
  strings,
  type View,
} from './metadata/types.js';

interface Section {
  list(document: ModuleDocument | undefined): Entry[];
  /** Such as `job Reminders`. It also tells one entry from another. */
  title(entry: Entry): string;
  detail?(entry: Entry): string;
}

const section = (key: string, title: Section['title'], detail?: Section['detail']): Section => ({
  list: (document) => listAt(document, key),
  title,
  detail,
});

const SECTIONS: Section[] = [
  section(
    'securityRules',
    ({ name }) => `row rule ${name}`,
    (rule) => {
      const filter = describeFilter((rule.securityRuleConfig as Entry | undefined)?.filters);
      const rows = rule.securityRuleConfigProvider
        ? `that ${rule.securityRuleConfigProvider} allows`
        : `where ${filter}`;
      return `${rule.roleUserKey} sees the ${rule.modelMetadataUserKey} rows ${rows}`;
    },
  ),
  section(
    'savedFilters',
    ({ name }) => `saved filter ${name}`,
    (each) => `${each.modelUserKey} where ${describeFilter(each.filterQueryJson)}`,
  ),
  section(
    'modelSequences',
    ({ sequenceName }) => `sequence ${sequenceName}`,
    ({ prefix, separator, padding }) =>
      `numbers such as ${prefix ?? ''}${separator ?? ''}${'1'.padStart(Number(padding ?? 5), '0')}`,
  ),
  section(
    'scheduledJobs',
    ({ scheduleName }) => `job ${scheduleName}`,
    ({ job, isActive, frequency, cronExpression }) =>
      isActive
        ? `runs ${job} ${frequency === 'Custom' ? `at "${cronExpression}" (UTC)` : String(frequency).toLowerCase()}`
        : 'switched off',
  ),
  section(
    'emailTemplates',
    ({ name }) => `email template ${name}`,
    ({ subject }) => `"${subject}"`,
  ),
  section('smsTemplates', ({ name }) => `SMS template ${name}`),
  section(
    'mediaStorageProviders',
    ({ name }) => `storage ${name}`,
    ({ bucketName, isPublic }) =>
      `${bucketName ? `the S3 bucket ${bucketName}` : 'on disk'}${isPublic ? ', public' : ''}`,
  ),
  section(
    'dashboards',
    ({ name }) => `dashboard ${name}`,
    (each) =>
      listAt(each, 'widgets')
        .map(({ name }) => name)
        .join(', '),
  ),
  {
    list: (document) =>
      Array.from(
        groupBy(listAt(document, 'listOfValues'), ({ type }) => type),
        ([type, values]) => ({ type, values }),
      ),
    title: ({ type }) => `list of values ${type}`,
    detail: (list) => someOf(listAt(list, 'values').map(({ display }) => String(display))),
  },
  {
    list: (document) => listAt(document?.testing, 'scenarios'),
    title: ({ id }) => `test scenario ${id}`,
    detail: (scenario) => counted(listAt(scenario, 'steps').length, 'step'),
  },
  {
    list: (document) => listAt(document?.testing, 'data'),
    title: (each) => `test record ${each.modelUserKey} ${each.recUserKeyValue}`,
  },
];

/** What changes outside the models, in plain words. */
export function summariseSections(before: ModuleDocument | undefined, after: ModuleDocument): string[] {
  const lines = SECTIONS.flatMap(({ list, title, detail }) => {
    const kept = new Set(list(after).map(title));
    return [
      ...changedEntries(list(before), list(after), title).map((change) =>
        [`${change.before ? 'Change' : 'Add'} the ${title(change.after)}`, detail?.(change.after)]
          .filter(Boolean)
          .join(': '),
      ),
      ...list(before)
        .map(title)
        .filter((each) => !kept.has(each))
        .map((each) => `Remove the ${each}`),
    ];
  });
  const views = changedEntries(before?.views, after.views, ({ name }) => name);
  return [
    ...views.flatMap((change) => summariseView(change.before, change.after)),
    ...moves(before, after),
    ...withdrawals(before, after),
    ...lines,
  ];
}

export function summariseFile({ path, before, after }: FileChange): string {
  return `${after === null ? 'Delete' : before === null ? 'Write' : 'Edit'} ${path}`;
}

function summariseView(before: View | undefined, after: View): string[] {
  if (!isRecord(after.layout)) return [];
  const old = isRecord(before?.layout) ? before.layout : undefined;
  const had = old ? traits(old) : new Map<string, string>();
  const has = traits(after.layout);
  const phrases = [
    ...[...has].filter(([key, text]) => had.get(key) !== text).map(([, text]) => text),
    ...[...had.keys()].filter((key) => !has.has(key)).map((key) => `no ${key}`),
    ...(old ? fieldChanges(old, after.layout) : []),
  ];
  return phrases.length > 0 ? [`On ${after.name}: ${phrases.join('; ')}`] : [];
}

/** What a layout has besides its fields, by what it is. */
function traits(layout: LayoutNode): Map<string, string> {
  const tabs = descendants(layout)
    .filter(({ type }) => type === 'page')
    .map((page): [string, string] => {
      const key = `tab ${page.attrs?.label}`;
      return [key, `${key} with ${counted(fieldNodes(page).length, 'field')}`];
    });
  const buttons = ['header', 'row', 'form'].flatMap((where) =>
    listAt(layout.attrs, `${where}Buttons`).map((button): [string, string] => {
      const { label, action } = (button.attrs ?? {}) as Entry;
      return [`${where} button ${label}`, `${where} button ${label}, which opens ${action}`];
    }),
  );
  const { groupBy, workflowField, defaultSavedFilter, defaultPageSize } = layout.attrs ?? {};
  const events = Object.entries(layout).filter(([key]) => /^on[A-Z]/.test(key));
  const settings = [
    ...Object.entries({
      'lanes by': groupBy,
      'status bar': workflowField,
      'opening filter': defaultSavedFilter,
      'page size': defaultPageSize,
    }),
    ...events,
  ]
    .filter(([, value]) => value)
    .map(([key, value]): [string, string] => [key, `${key} ${value}`]);
  return new Map([...tabs, ...buttons, ...settings]);
}

function fieldChanges(before: LayoutNode, after: LayoutNode): string[] {
  const old = new Map(fieldNodes(before).map(({ attrs }) => [attrs?.name, attrs]));
  const changed = new Map<string, string[]>();
  for (const { attrs = {} } of fieldNodes(after)) {
    const was = old.get(attrs.name);
    for (const [key, value] of Object.entries(attrs)) {
      if (!was || sameJson(was[key], value)) continue;
      const trait = key.replace('isSearchable', 'searchable');
      const phrase = typeof value === 'boolean' ? `${value ? '' : 'not '}${trait}` : `${trait} ${value}`;
      changed.set(phrase, [...(changed.get(phrase) ?? []), String(attrs.name)]);
    }
  }
  return [...changed].map(([phrase, names]) => `${names.join(', ')}: ${phrase}`);
}

function moves(before: ModuleDocument | undefined, after: ModuleDocument): string[] {
  const labels = new Map(entries(after.menus).map(({ name, displayName }) => [name, displayName ?? name]));
  const parentOf = (menu: Menu | undefined): string => menu?.parentMenuItemUserKey || '';
  const changes = changedEntries(before?.menus, after.menus, ({ name }) => name);
  const moved = groupBy(
    changes
      .filter((change) => parentOf(change.after) !== parentOf(change.before))
      .map((change) => change.after),
    parentOf,
  );
  return [...moved].map(
    ([parent, items]) =>
      `Put ${items.map(({ name }) => labels.get(name)).join(', ')} ${parent ? `under the menu ${labels.get(parent)}` : 'at the top of the menu'}`,
  );
}

/** Seeding never revokes a grant, so these say what is still true of a database. */
function withdrawals(before: ModuleDocument | undefined, after: ModuleDocument): string[] {
  return entries(before?.roles).flatMap(({ name, permissions }) => {
    const same = entries(after.roles).filter((role) => role.name === name);
    if (same.length === 0)
      return `Take the role ${name} out of the file. In a seeded database its users keep their access until "armature up" runs on it`;
    const held = new Set(same.flatMap((role) => strings(role.permissions)));
    const lost = strings(permissions).filter((each) => !held.has(each));
    if (lost.length === 0) return [];
    return `Take out of the file the grants of ${describeRole({ name, permissions: lost })}. A seeded database keeps them until "armature up" runs on it: SolidX's own seed revokes nothing`;
  });
}
