import { choices } from '../../faults.js';
import { findNamed } from '../../metadata/catalog.js';
import { entries, type Field, isMedia, isToMany, type LayoutNode, listAt } from '../../metadata/types.js';
import { VIEW_EVENTS } from '../../metadata/vocabulary.js';
import { assign } from '../draft.js';
import { fieldNodes, listNode, showOnly } from '../layouts.js';
import { relatedModel, requireField } from '../lookup.js';
import { listableFields } from '../views.js';
import { attrsOf, type Screen } from './screen.js';

/** The fields, search, sorting and paging of any view of many records. */
export function setListing(screen: Screen): void {
  const { draft, place, spec, model, layout } = screen;
  const holder = entries(layout.children).find((node) => node.type === 'card') ?? layout;
  if (spec.fields?.length) showOnly(holder, listableFields(draft, `${place}.fields`, model, spec.fields));
  const isPlain = (field: Field): boolean => !isMedia(field) && !isToMany(field) && field.type !== 'password';
  const nodeFor = (key: string, name: string): [Field, LayoutNode] | undefined => {
    const field = requireField(draft, `${place}.${key}`, model, name, isPlain);
    if (!field) return undefined;
    const node = fieldNodes(holder).find(({ attrs }) => attrs?.name === field.name) ?? listNode(field);
    if (!holder.children?.includes(node)) holder.children = [...entries(holder.children), node];
    return [field, node];
  };

  const searched = spec.search?.flatMap((path) => {
    const [name = '', inner] = path.split('.');
    const [field, node] = nodeFor('search', name) ?? [];
    const target = field && relatedModel(draft, field);
    const key =
      target &&
      requireField(draft, `${place}.search`, target, inner ?? (target.userKeyFieldUserKey || 'id'), isPlain);
    if (node && key) attrsOf(node).searchField = `${field.name}.${key.name}`;
    return node ?? [];
  });
  const sorted = spec.sortable?.flatMap((name) => nodeFor('sortable', name)?.[1] ?? []);
  for (const node of fieldNodes(holder))
    assign(attrsOf(node), { isSearchable: searched?.includes(node), sortable: sorted?.includes(node) });
  if (searched) assign(attrsOf(layout), { enableGlobalSearch: searched.length > 0 });
  setPageSize(screen);
  setFilter(screen);
}

function setPageSize({ draft, place, spec: { pageSize }, type, layout }: Screen): void {
  if (pageSize === undefined) return;
  if (!Number.isInteger(pageSize) || pageSize < 1)
    draft.fault(place, '`pageSize` must be a whole number above zero.');
  const attrs = attrsOf(layout);
  attrs[type === 'kanban' ? 'recordsInSwimlane' : type === 'card' ? 'pageSize' : 'defaultPageSize'] =
    pageSize;
  const options = attrs.pageSizeOptions;
  if (Array.isArray(options) && !options.includes(pageSize))
    attrs.pageSizeOptions = [...options, pageSize].sort((a, b) => a - b);
}

function setFilter({ draft, place, spec: { filter }, module, model, layout }: Screen): void {
  if (filter === '') delete attrsOf(layout).defaultSavedFilter;
  if (!filter) return;
  const known = listAt(module.document, 'savedFilters')
    .filter(({ modelUserKey }) => modelUserKey === model.singularName)
    .map(({ name }) => ({ name: String(name) }));
  const name = findNamed(known, filter)?.name;
  if (!name)
    draft.fault(
      place,
      `The model has no saved filter "${filter}". ${choices(
        filter,
        known.map((each) => each.name),
      )}`,
    );
  else if (name !== layout.attrs?.defaultSavedFilter)
    draft.note('A view opens with its `filter` only from core-ui 0.1.14.');
  attrsOf(layout).defaultSavedFilter = name;
}

export function setEvents({ draft, place, spec, type, layout }: Screen): void {
  for (const [given, handler] of Object.entries(spec.events ?? {})) {
    const event = draft.choose(`${place}.events`, given, VIEW_EVENTS[type] ?? []);
    if (event && handler) layout[event] = String(handler);
    else if (event) delete layout[event];
  }
}
