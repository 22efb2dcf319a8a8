import { words } from '../../metadata/core.js';
import { parseJson } from '../../metadata/json.js';
import { looseKey } from '../../metadata/naming.js';
import { type Entry, type Field, isRecord, isToMany, listAt, type Model } from '../../metadata/types.js';
import { VIEW_TYPES } from '../../metadata/vocabulary.js';
import { type Issues, isBlank, issue, quote, remove, suggest, text } from '../issue.js';
import type { Names, Scope } from '../scope.js';
import { LAYOUT_MENTIONS } from '../sections.js';
import { filterFaults } from './filters.js';
import { buttonsIn, layoutNodes, type PlacedNode } from './layout-nodes.js';
import { refersTo, refersToField, refersToRoles } from './references.js';
import { oneOf } from './shapes.js';

const CONTAINERS = words('list tree kanban form sheet notebook page row column group');
const NODE_TYPES = [...CONTAINERS, ...words('card field custom div ul p span h1 h2 li versionHistory')];

export function* views({ names, each }: Scope): Issues {
  for (const [view, title] of each('views')) {
    yield* oneOf(title, view, 'type', VIEW_TYPES);
    if (isBlank(view.layout)) continue;
    const nodes = layoutNodes(names, view);
    const [root] = nodes;
    if (!root) {
      const parsed = parseJson(text(view.layout));
      yield issue(
        'invalid-layout',
        [view, 'layout'],
        `${title} has a layout that is not an object, so its screen is blank.`,
        'Write the layout as an object, not as a string.',
        isRecord(parsed) ? () => Object.assign(view, { layout: parsed }) : undefined,
      );
      continue;
    }
    yield* rootSettings(names, title, root);
    for (const placed of nodes) {
      yield* nodeShape(title, placed);
      yield* refersToRoles(names, title, placed.attrs);
      if (placed.node.type === 'field' && placed.model) yield* fieldNode(names, title, placed, placed.model);
    }
    if (view.type === 'kanban' || view.type === 'card') yield* cards(title, view, root, nodes);
    if (view.type === 'form' && root.model) yield* requiredOnForm(title, root, root.model, nodes);
  }
}

function* nodeShape(title: string, { node, attrs }: PlacedNode): Issues {
  const { type, children } = node;
  if (!NODE_TYPES.includes(text(type))) {
    const message = `${title} has a node of the type ${quote(type)}, which shows nothing.`;
    yield issue(
      'unknown-layout-node',
      [node, 'type'],
      message,
      suggest(type, NODE_TYPES, 'Remove the node.'),
    );
  } else if (type === 'field' && !text(attrs.name)) {
    yield issue('invalid-layout', [node], `${title} has a field node with no name.`, 'Set attrs.name.');
  } else if (CONTAINERS.includes(text(type)) && !(Array.isArray(children) && children.every(isRecord))) {
    yield issue(
      'invalid-layout',
      [node, 'children'],
      `${title} has a ${type} whose children are not a list of nodes, which breaks its screen.`,
      'Give it a list of nodes, even an empty one.',
      isBlank(children) ? () => Object.assign(node, { children: [] }) : undefined,
    );
  }
  if (typeof attrs.visible === 'string') {
    const message = `${title} has ${quote(attrs.visible)} as visible, which takes no expression.`;
    yield issue(
      'ignored-key',
      [attrs, 'visible'],
      message,
      'Write true or false, or use an onFieldChange function.',
    );
  }
}

function* fieldNode(
  names: Names,
  title: string,
  { node, attrs, siblings }: PlacedNode,
  model: Model,
): Issues {
  const name = text(attrs.name);
  const fields = names.fieldsOf(model);
  if (name && names.lacksField(model, name)) {
    const respelt = [...fields.keys()].find((each) => looseKey(each) === looseKey(name));
    yield issue(
      'unknown-layout-field',
      [attrs, 'name'],
      `${title} shows the field ${quote(name)}, which ${text(model.singularName)} does not have.`,
      respelt ? `Spell it ${quote(respelt)}.` : 'Remove the node.',
      respelt ? () => Object.assign(attrs, { name: respelt }) : () => remove(siblings, node),
    );
    return;
  }
  const target = names.model(fields.get(name)?.relationCoModelSingularName);
  if (!target) return;
  const key = 'coModelFieldToDisplay';
  yield* refersToField(names, title, [attrs, key], target, text(attrs[key]).split('.')[0]);
  const [through, searched] = text(attrs.searchField).split('.');
  if (through === name)
    yield* refersToField(names, `${title}, in a searchField,`, [attrs, 'searchField'], target, searched);
}

function* rootSettings(names: Names, title: string, { attrs, model }: PlacedNode): Issues {
  for (const [key, section] of LAYOUT_MENTIONS)
    yield* refersTo(names, title, [attrs, key], section, attrs[key]);
  for (const key of ['import', 'export']) yield* refersToRoles(names, title, attrs, key);
  for (const button of buttonsIn(attrs)) yield* refersToRoles(names, title, button);
  if (!model) return;
  for (const key of ['groupBy', 'workflowField'])
    yield* refersToField(names, title, [attrs, key], model, attrs[key]);
  for (const search of listAt(attrs, 'predefinedSearches'))
    yield* filterFaults(names, title, model, search.filters);
}

function* cards(title: string, view: Entry, root: PlacedNode, nodes: PlacedNode[]): Issues {
  if (view.type === 'kanban' && isBlank(root.attrs.groupBy)) {
    const remedy = 'Set attrs.groupBy to a static selection or a many-to-one.';
    yield issue(
      'missing-key',
      [root.node, 'attrs'],
      `${title} has no groupBy to make its lanes from.`,
      remedy,
    );
  }
  if (nodes.some(({ attrs }) => attrs.cardWidget)) return;
  const message = `${title} has no cardWidget, so its screen shows an error: SolidX has no generic card.`;
  yield issue(
    'missing-card-widget',
    [root.node],
    message,
    'Register a React card, and name it on the card node.',
  );
}

function* requiredOnForm(title: string, root: PlacedNode, model: Model, nodes: PlacedNode[]): Issues {
  // Core fills its own models in code, and so may a custom widget.
  const isFilledByCode = model.isSystem || nodes.some(({ node }) => node.type === 'custom');
  if (isFilledByCode || root.attrs.readonly || root.attrs.disabled || root.attrs.showAddFormButton === false)
    return;
  const shown = new Set(nodes.filter(({ isInline }) => !isInline).map(({ attrs }) => attrs.name));
  for (const field of listAt(model, 'fields')) {
    const isNeeded = field.required === true && isBlank(field.defaultValue) && !field.isSystem;
    const isTyped = field.type !== 'computed' && field.type !== 'uuid' && !isToMany(field as Field);
    if (!isNeeded || !isTyped || shown.has(field.name)) continue;
    const message = `${title} leaves out the required field ${text(field.name)}, so no record can be created there.`;
    yield issue('required-not-on-form', [root.node], message, 'Add it to the form, or give it a default.');
  }
}
