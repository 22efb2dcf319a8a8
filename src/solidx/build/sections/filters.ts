import type { Blueprint } from '../../blueprint/schema.js';
import type { Module } from '../../metadata/catalog.js';
import { ACTIVE_USER, usesOfUser } from '../../metadata/filters.js';
import { assign, type Draft } from '../draft.js';
import { addEntry, findEntry, removeEntries, requireOwnModel } from '../lookup.js';
import { addView, mainView, viewsOf } from '../views.js';
import { conditionsOf } from '../where.js';

export function buildFilters(draft: Draft, module: Module, { filters = [] }: Blueprint): void {
  for (const spec of filters) {
    const place = `filter ${spec.name}`;
    const existing = findEntry(draft, module, 'savedFilters', spec.name);
    if (spec.remove) {
      removeEntries(draft, module, 'savedFilters', [existing]);
      continue;
    }
    if (!existing && !(spec.model && spec.where)) {
      draft.fault(place, 'A new filter needs `model` and `where`.');
      continue;
    }
    const target = requireOwnModel(draft, module, place, spec.model ?? String(existing?.modelUserKey));
    if (!target) continue;
    const model = target.model.singularName;
    if (existing && existing.modelUserKey !== model)
      draft.fault(
        place,
        `${existing.modelUserKey} has a filter of this name, and names are shared. Choose another.`,
      );
    if (usesOfUser(spec.where ?? {}) > 0)
      draft.fault(place, `SolidX fills in ${ACTIVE_USER} only in \`rules\`.`);
    const view = mainView(viewsOf(draft, target.model), 'list') ?? addView(draft, target, 'list');
    const fresh = { name: spec.name, modelUserKey: model, viewUserKey: view.name };
    assign(existing ?? addEntry(module.document, 'savedFilters', fresh), {
      description: spec.description,
      filterQueryJson: spec.where && { $and: conditionsOf({ draft, place }, target.model, spec.where) },
    });
  }
}
