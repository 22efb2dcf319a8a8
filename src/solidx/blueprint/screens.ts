import * as z from 'zod';
import { entry, flag, list, namedList, names, number, object, removal, shallow, text } from './generous.js';

const tabSchema = entry(
  { name: text(), fields: names.optional(), columns: number().optional(), remove: removal },
  { label: 'name' },
);

const widgetSchema = entry(
  {
    name: text().describe('A field'),
    widget: text().optional().describe('A short name, a component, or "default"'),
    viewWidget: text().optional().describe('form: the component while not editing'),
    label: text().optional(),
    readonly: flag().optional(),
    roles: names.optional(),
  },
  { field: 'name', editWidget: 'widget' },
);

const buttonSchema = entry(
  {
    label: text(),
    component: text().optional().describe('Registered in the UI module'),
    on: text().optional().describe('list: header|row'),
    icon: text().optional(),
    popup: flag().optional().describe('Default true'),
    roles: names.optional(),
    remove: removal,
  },
  { name: 'label', action: 'component' },
);

const operationSchema = entry({
  op: text().describe('add|remove|replace|move|copy|test'),
  path: text(1000),
  from: text(1000).optional(),
  value: shallow(z.unknown()).optional(),
});

const viewSchema = entry(
  {
    model: text(),
    type: text().optional().describe('list|tree|form|kanban|card'),
    name: text().optional().describe('Only for a second view of one type'),
    label: text().optional(),
    fields: names.optional().describe('All that it shows, in order'),
    search: names.optional(),
    sortable: names.optional(),
    pageSize: number().optional(),
    filter: text().optional().describe('Saved filter that it opens with'),
    tabs: namedList(tabSchema, 50, 'fields').optional(),
    columns: number().optional().describe('form: 1 to 4'),
    statusBar: text().optional().describe('form: a selection or relation'),
    groupBy: text().optional().describe('kanban: a selection or relation'),
    card: text().optional().describe('Your own card component; one is written if omitted'),
    widgets: namedList(widgetSchema, 500, 'widget').optional(),
    buttons: list(buttonSchema, 50).optional(),
    events: object().optional().describe('Such as onFieldChange: a registered function, or "" for none'),
    patch: list(operationSchema, 500).optional(),
    remove: removal,
  },
  { displayName: 'label', cardWidget: 'card', workflowField: 'statusBar', searchable: 'search' },
);

const menuSchema = entry(
  {
    name: text().describe("A menu's label or name, or a model"),
    label: text().optional(),
    items: names.optional().describe('Models or menus to go under it, in order'),
    parent: text().optional().describe('"" for the top level'),
    view: text().optional().describe('Name of the view that it opens'),
    url: text(1000).optional().describe('UI route that it opens'),
    icon: text().optional(),
    roles: names.optional(),
    remove: removal,
  },
  { children: 'items', displayName: 'label' },
);

const filterSchema = entry({
  name: text(),
  model: text().optional(),
  where: object().optional(),
  description: text(2000).optional(),
  remove: removal,
});

export const screenSections = {
  views: list(viewSchema, 5000).optional(),
  menus: namedList(menuSchema, 1000, 'items').optional(),
  filters: list(filterSchema, 1000).optional(),
};

export type ViewSpec = z.output<typeof viewSchema>;
export type OperationSpec = z.output<typeof operationSchema>;
export type MenuSpec = z.output<typeof menuSchema>;
