import type { ViewSpec } from '../../blueprint/screens.js';
import type { PlacedModel } from '../../metadata/catalog.js';
import type { Entry, Field, LayoutNode } from '../../metadata/types.js';
import type { ViewType } from '../../metadata/vocabulary.js';
import type { Draft } from '../draft.js';

/** A view that the blueprint names, with what it says of it. */
export interface Screen extends PlacedModel {
  draft: Draft;
  place: string;
  spec: ViewSpec;
  type: ViewType;
  layout: LayoutNode;
}

export function attrsOf(node: { attrs?: Entry }): Entry {
  node.attrs ??= {};
  return node.attrs;
}

/** What can make the lanes of a board, or the steps of a status bar. */
export function isStage(field: Field): boolean {
  return (field.type === 'selectionStatic' && !field.isMultiSelect) || field.relationType === 'many-to-one';
}

/** An empty list of roles lifts the limit. */
export function limitToRoles(attrs: Entry, roles: string[] | undefined): void {
  if (roles?.length) attrs.roles = roles;
  else if (roles) delete attrs.roles;
}
