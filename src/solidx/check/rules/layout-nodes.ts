import { type Entry, isRecord, listAt, type Model } from '../../metadata/types.js';
import { text } from '../issue.js';
import type { Names } from '../scope.js';

export interface PlacedNode {
  node: Entry;
  attrs: Entry;
  siblings: unknown[];
  /** The model whose fields it shows, if that is known. */
  model: Model | undefined;
  /** True in the layout that a relation field carries for its own target. */
  isInline: boolean;
}

export function layoutNodes(names: Names, view: Entry): PlacedNode[] {
  const found: PlacedNode[] = [];
  const visit = (node: unknown, siblings: unknown[], model: Model | undefined, isInline: boolean): void => {
    if (!isRecord(node)) return;
    const attrs = isRecord(node.attrs) ? node.attrs : {};
    found.push({ node, attrs, siblings, model, isInline });
    const { children } = node;
    if (Array.isArray(children)) for (const child of children) visit(child, children, model, isInline);
    const relation = model && names.fieldsOf(model).get(text(attrs.name));
    const target = names.targetOf(relation);
    for (const inline of [attrs.inlineCreateLayout, attrs.inlineListLayout]) visit(inline, [], target, true);
  };
  visit(view.layout, [], names.model(view.modelUserKey), false);
  return found;
}

/** The attrs of each button that a node's attrs hold. */
export function buttonsIn(attrs: Entry): Entry[] {
  return ['headerButtons', 'rowButtons', 'formButtons']
    .flatMap((key) => listAt(attrs, key).map((button) => button.attrs))
    .filter(isRecord);
}
