import { entries, type Field, isMedia, isRecord, isToMany, type LayoutNode } from '../metadata/types.js';

const FIELDS_ON_A_CARD = 5;
const SEARCHABLE = ['shortText', 'longText', 'email', 'selectionStatic', 'computed'];

export function suitsList(field: Field): boolean {
  return !isToMany(field) && !['password', 'json', 'richText', 'mediaMultiple'].includes(field.type);
}

/** The admin UI has no control for a uuid, which the server fills in. */
export function suitsForm(field: Field): boolean {
  return field.type !== 'uuid';
}

export function isWide(field: Field): boolean {
  return field.relationType === 'one-to-many' || ['longText', 'richText', 'json'].includes(field.type);
}

export function listNode(field: Field): LayoutNode {
  const sortable = !isMedia(field) && !isToMany(field);
  return {
    type: 'field',
    attrs: {
      name: field.name,
      ...(sortable && { sortable }),
      ...(SEARCHABLE.includes(field.type) && { isSearchable: true }),
    },
  };
}

export function formNode(field: Field): LayoutNode {
  return { type: 'field', attrs: { name: field.name, ...(field.type === 'computed' && { readonly: true }) } };
}

export function listLayout(type: 'list' | 'tree', fields: Field[]): LayoutNode {
  return {
    type,
    attrs: {
      pagination: true,
      pageSizeOptions: [10, 25, 50],
      enableGlobalSearch: true,
      create: true,
      edit: true,
      delete: true,
    },
    children: fields.map(listNode),
  };
}

/** A card with the user key as its title, and the first few short fields. */
export function cardLayout(type: 'kanban' | 'card', fields: Field[]): LayoutNode {
  const shown = fields
    .filter((field) => suitsList(field) && !isMedia(field) && !isWide(field))
    .toSorted((a, b) => Number(Boolean(b.isUserKey)) - Number(Boolean(a.isUserKey)));
  const paging =
    type === 'kanban'
      ? { swimlanesCount: 10, recordsInSwimlane: 10, draggable: true }
      : { pageSize: 25, pageSizeOptions: [10, 25, 50] };
  return {
    type,
    attrs: { ...paging, enableGlobalSearch: true, create: true, edit: true, delete: true },
    children: [
      { type: 'card', attrs: { name: 'Card' }, children: shown.slice(0, FIELDS_ON_A_CARD).map(listNode) },
    ],
  };
}

/** Makes these the fields of a list or card. One that it already shows keeps its settings. */
export function showOnly(holder: LayoutNode, fields: Field[]): void {
  const old = entries(holder.children);
  holder.children = fields.map((field) => old.find((node) => shows(node, field.name)) ?? listNode(field));
}

/** The node and all below it, but for what a relation's own layout holds. */
export function descendants(node: LayoutNode): LayoutNode[] {
  return node.type === 'field' ? [node] : [node, ...entries(node.children).flatMap(descendants)];
}

export function fieldNodes(layout: LayoutNode): LayoutNode[] {
  return descendants(layout).filter((node) => node.type === 'field');
}

/** Short fields in a half-width column, and long ones across the page below. */
export function formLayout(label: string, fields: Field[]): LayoutNode {
  const groups = [
    { className: 'col-12 md:col-6', fields: fields.filter((field) => !isWide(field)) },
    { className: 'col-12', fields: fields.filter(isWide) },
  ].filter((group) => group.fields.length > 0);
  const rows = groups.map((group, index) => ({
    type: 'row',
    attrs: { name: `row-${index + 1}` },
    children: [
      {
        type: 'column',
        attrs: { name: `group-${index + 1}`, label: '', className: group.className },
        children: group.fields.map(formNode),
      },
    ],
  }));
  return {
    type: 'form',
    attrs: { name: 'form-1', label, className: 'grid' },
    children: [{ type: 'sheet', attrs: { name: 'sheet-1' }, children: rows }],
  };
}

export function shows(node: LayoutNode, name: string): boolean {
  return node.type === 'field'
    ? node.attrs?.name === name
    : entries(node.children).some((child) => shows(child, name));
}

/** Puts the field after the last one of its width, outside anything hidden or kept for certain roles. */
export function addToForm(layout: LayoutNode, field: Field, modelFields: Field[]): void {
  const alike = new Set(
    modelFields.filter((other) => isWide(other) === isWide(field)).map((other) => other.name),
  );
  const containers = openContainers(layout);
  const holding = (isWanted: (name: string) => boolean): LayoutNode | undefined =>
    containers.findLast((node) =>
      entries(node.children).some((child) => child.type === 'field' && isWanted(child.attrs?.name ?? '')),
    );
  const home = holding((name) => alike.has(name)) ?? holding(() => true) ?? containers.at(-1);
  home?.children?.push(formNode(field));
}

function openContainers(node: LayoutNode): LayoutNode[] {
  if (!isRecord(node) || !Array.isArray(node.children) || node.type === 'field') return [];
  const isOpen = ({ attrs }: LayoutNode): boolean => attrs?.visible !== false && !String(attrs?.roles ?? '');
  const open = entries(node.children).filter(isOpen);
  // Of several tabs, the first is the one that people see.
  return [node, ...(node.type === 'notebook' ? open.slice(0, 1) : open).flatMap(openContainers)];
}
