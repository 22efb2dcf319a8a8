import pull from 'lodash-es/pull.js';
import type { DashboardSpec } from '../../blueprint/automation.js';
import type { Blueprint } from '../../blueprint/schema.js';
import type { Module } from '../../metadata/catalog.js';
import { fieldName, kebabCase, labelFor, looseKey } from '../../metadata/naming.js';
import { type Entry, entries, isRecord, listAt, strings } from '../../metadata/types.js';
import { addMissing, assign, type Draft, listIn } from '../draft.js';
import { addEntry, findEntry, removeEntries, requireRoles } from '../lookup.js';
import { ensureMenu, menusOpening, showMenu } from '../menus.js';
import { coreReaches } from '../site.js';
import { removeMenus, routeTo } from './menus.js';
import { declareRole, grantNamed, withdraw } from './roles.js';

const GRID_COLUMNS = 12;
/** Each type's usual width and height. */
const SIZES = {
  kpi: [3, 2],
  lineChart: [6, 4],
  barChart: [6, 4],
  pieChart: [6, 4],
  table: [12, 4],
  customChart: [6, 4],
} as const;
type WidgetType = keyof typeof SIZES;

export function buildDashboards(draft: Draft, module: Module, { dashboards = [] }: Blueprint): void {
  for (const spec of dashboards) {
    const place = `dashboard ${spec.name}`;
    const existing = findEntry(draft, module, 'dashboards', kebabCase(spec.name));
    const name = String(existing?.name ?? kebabCase(spec.name));
    const route = `/admin/core/${module.name}/dashboard/${name}`;
    const actions = listAt(module.document, 'actions').filter(
      ({ customComponent }) => customComponent === route,
    );
    const menus = menusOpening(module.document, actions);
    const permission = `dashboard:${name}:*`;
    if (spec.remove) {
      if (!existing) continue;
      withdraw(draft, [permission]);
      pull(module.document.permissions ?? [], permission);
      removeMenus(draft, module, menus);
      removeEntries(draft, module, 'actions', actions);
      removeEntries(draft, module, 'dashboards', [existing]);
      continue;
    }
    if (!coreReaches(draft.site, '0.1.10-beta.21') || (existing && !existing.dashboardSchemaVersion)) {
      draft.fault(
        place,
        'Armature writes the dashboards of core 0.1.10 and later, and this one is of an earlier kind. Edit it in the admin UI, or upgrade SolidX.',
      );
      continue;
    }

    const label = spec.label || labelFor(spec.name);
    const fresh = {
      dashboardSchemaVersion: 1,
      name,
      displayName: label,
      moduleUserKey: module.name,
      variables: [],
      widgets: [],
    };
    const dashboard = existing ?? addEntry(module.document, 'dashboards', fresh);
    assign(dashboard, { displayName: spec.label || undefined });
    setVariables(dashboard, spec);
    setWidgets(draft, place, dashboard, spec);
    if (!existing) {
      const stem = `${name}-dashboard`;
      menus.push(
        ensureMenu(
          draft,
          module,
          `${stem}-menu-item`,
          label,
          routeTo(draft, module, stem, label, route) ?? '',
        ),
      );
      addMissing(listIn(module.document, 'permissions'), [permission]);
    }
    for (const role of requireRoles(draft, place, spec.roles ?? []).filter((each) => each !== 'Admin')) {
      grantNamed(module, declareRole(module, role), [permission]);
      for (const menu of menus) showMenu(module, menu, [role]);
    }
  }
}

function setVariables(dashboard: Entry, { variables = [] }: DashboardSpec): void {
  for (const { name: given, label, values, provider, remove } of variables) {
    const name = fieldName(given);
    const list = listIn(dashboard, 'variables') as Entry[];
    const existing = entries(list).find((each) => each.name === name);
    if (remove) pull<unknown>(list, existing);
    else {
      assign(existing ?? addEntry(dashboard, 'variables', { name, label: labelFor(name), type: 'date' }), {
        label,
        type: provider ? 'selectionDynamic' : values && 'selectionStatic',
        selectionStaticValues:
          values && strings(values).map((item) => (item.includes(':') ? item : `${item}:${labelFor(item)}`)),
        selectionConfig: provider && {
          providerContext: {},
          ...(existing?.selectionConfig as Entry),
          providerName: provider,
        },
      });
    }
  }
}

function setWidgets(
  draft: Draft,
  dashboardPlace: string,
  dashboard: Entry,
  { widgets = [] }: DashboardSpec,
): void {
  if (!isRecord(dashboard.defaultLayout))
    dashboard.defaultLayout = { engine: 'gridstack', columns: GRID_COLUMNS };
  const items = listIn(dashboard.defaultLayout as Entry, 'items') as Entry[];
  const list = listIn(dashboard, 'widgets') as Entry[];
  for (const spec of widgets) {
    const place = `${dashboardPlace}, ${spec.name}`;
    const existing = entries(list).find(({ id, name }) =>
      [id, name].map(looseKey).includes(looseKey(spec.name)),
    );
    const id = existing?.id ?? kebabCase(spec.name);
    const item = entries(items).find(({ widgetId }) => widgetId === id);
    if (!spec.remove && !existing && !spec.provider)
      draft.fault(place, 'A new widget needs `provider`, the class that gives its data.');
    if (
      spec.width !== undefined &&
      !(Number.isInteger(spec.width) && spec.width >= 1 && spec.width <= GRID_COLUMNS)
    )
      draft.fault(place, `\`width\` is a number from 1 to ${GRID_COLUMNS}.`);
    if (spec.remove || (spec.width ?? item?.w) !== item?.w) pull<unknown>(items, item);
    if (spec.remove) {
      pull<unknown>(list, existing);
      continue;
    }
    const widget =
      existing ??
      addEntry(dashboard, 'widgets', {
        id,
        name: spec.name,
        type: spec.component ? 'customChart' : 'kpi',
        providerContext: {},
      });
    const synonyms = { line: 'lineChart', bar: 'barChart', pie: 'pieChart', number: 'kpi' } as const;
    assign(widget, {
      type: spec.type && draft.choose(place, spec.type, Object.keys(SIZES), synonyms),
      dataProvider: spec.provider,
      providerContext: spec.context,
      componentName: spec.component,
    });
    const [width, height] = SIZES[widget.type as WidgetType] ?? SIZES.customChart;
    if (!item || !items.includes(item))
      items.push({ widgetId: id, ...nextPlace(items, spec.width ?? width), h: height });
  }
}

/** Beside the lowest row's widgets if there is room, and otherwise below everything. */
function nextPlace(items: Entry[], w: number): { x: number; y: number; w: number } {
  const edge = (among: Entry[], start: string, size: string): number =>
    Math.max(0, ...among.map((item) => Number(item[start]) + Number(item[size])));
  const y = Math.max(0, ...items.map((item) => Number(item.y)));
  const x = edge(
    items.filter((item) => edge([item], 'y', 'h') > y),
    'x',
    'w',
  );
  return x + w <= GRID_COLUMNS ? { x, y, w } : { x: 0, y: edge(items, 'y', 'h'), w };
}
