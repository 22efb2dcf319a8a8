import { findModel } from '../metadata/catalog.js';
import { isToMany, type RelationType } from '../metadata/types.js';
import { CASCADES } from '../metadata/vocabulary.js';
import { assign, type Draft } from './draft.js';
import { statedRelationType } from './field-types.js';
import type { NamedField } from './fields.js';

/** Sets this side of a relation. The other side follows once every model has its own fields. */
export function setRelation(draft: Draft, named: NamedField): void {
  if (draft.added.has(named.field)) pointAtTarget(draft, named);

  const { field, spec, place } = named;
  if (isToMany(field)) {
    if (draft.added.has(field)) assign(field, { required: false, unique: false, index: false });
    const keys = (['required', 'unique', 'index', 'onDelete'] as const).filter((key) => spec[key]);
    if (keys.length > 0)
      draft.fault(place, `A to-many relation has no column, so remove ${keys.join(' and ')}.`);
    return;
  }
  const needsRule = draft.added.has(field) || (spec.required && field.relationCascade === 'set null');
  const fallback = needsRule ? (field.required ? 'restrict' : 'set null') : undefined;
  const cascade = spec.onDelete
    ? draft.choose(`${place}.onDelete`, spec.onDelete, CASCADES, {
        delete: 'cascade',
        nullify: 'set null',
        noaction: 'restrict',
      })
    : fallback;
  if (cascade === 'set null' && field.required) {
    draft.fault(place, 'A required relation cannot be set to null. Use `onDelete: restrict` or `cascade`.');
  }
  if (cascade) field.relationCascade = cascade;
}

function pointAtTarget(draft: Draft, { model, field, spec, place }: NamedField): void {
  const stated = statedRelationType(spec);
  const relationType: RelationType = stated ?? (spec.many ? 'many-to-many' : 'many-to-one');
  field.relationType = relationType;
  if (!spec.to && !findModel(draft.models, spec.name)) {
    draft.fault(place, 'A relation needs `to`, the model that it points at.');
    return;
  }
  const target = draft.requireModel(place, spec.to ?? spec.name);
  if (!target) return;
  if ((target.model.dataSource ?? 'default') !== (model.dataSource ?? 'default')) {
    draft.fault(
      place,
      `${target.model.singularName} is in another data source, which a relation cannot reach.`,
    );
  }
  field.relationCoModelSingularName = target.model.singularName;
  field.relationModelModuleName = target.module.name;
  field.relationCreateInverse = false;
}
