import { findNamed, type PlacedModel } from '../metadata/catalog.js';
import { CORE_MODULE } from '../metadata/core.js';
import { fieldName, looseKey, snakeCase, upperFirst } from '../metadata/naming.js';
import { entries, type Field, type RelationType } from '../metadata/types.js';
import { OPPOSITE } from '../metadata/vocabulary.js';
import type { Draft } from './draft.js';
import { statedRelationType } from './field-types.js';
import { addField, type NamedField } from './fields.js';
import { pluralOf, tableProblem } from './models.js';
import { fieldNameProblem } from './reserved.js';

interface Side extends NamedField {
  kind: RelationType;
  target: PlacedModel;
}

/**
 * Gives each new relation its other side, which SolidX makes only in its admin UI.
 * Where the blueprint declares both sides they are paired, and not doubled.
 */
export function buildInverses(draft: Draft, fields: NamedField[]): void {
  const sides = fields.flatMap((named): Side[] => {
    const { relationType: kind, relationCoModelSingularName: name } = named.field;
    const target = name && draft.models.get(looseKey(name));
    return kind && target ? [{ ...named, kind, target }] : [];
  });
  const declared = new Map(sides.map((side) => [side.field, side]));
  // Named inverses go first, and many-to-many last, since a many-to-one may yet claim a `many: true`.
  const rank = ({ spec, kind }: Side): number =>
    ({ 'one-to-many': 2, 'many-to-one': 3, 'many-to-many': 6 })[kind] - (spec.inverse ? 2 : 0);

  for (const side of sides.toSorted((a, b) => rank(a) - rank(b))) {
    const { field, spec, place, target } = side;
    const current = field.relationCoModelFieldName;
    if (current && findNamed(target.model.fields, current)) {
      if (spec.inverse && looseKey(spec.inverse) !== looseKey(current)) {
        draft.fault(
          place,
          `Its other side is ${target.model.singularName}.${current}. Leave \`inverse\` out.`,
        );
      }
    } else if (draft.added.has(field) || spec.inverse) {
      link(draft, side, declared);
    }
  }
}

function link(draft: Draft, side: Side, declared: Map<Field, Side>): void {
  const { module, model, field, spec, place, kind, target } = side;
  if (kind === 'many-to-many' && draft.added.has(field)) ownJoinTable(draft, side);
  if (target.module.name === CORE_MODULE) {
    if (kind === 'one-to-many')
      draft.fault(place, 'Nothing can be added to user. Use `type: relation` with `many: true`.');
    else if (spec.inverse) draft.note(`${place} has no other side, since nothing can be added to user.`);
    return;
  }

  const other =
    findPartner(draft, side, declared) ??
    addField(draft, `${place}.inverse`, target.model, inverseName(draft, side), 'relation');
  if (!other) return;
  if (other.relationType && other.relationType !== OPPOSITE[kind]) {
    draft.note(`${target.model.singularName}.${other.name} is the other side of ${place}.`);
  }
  if (kind === 'one-to-many' && !other.relationType) other.relationCascade = 'set null';
  Object.assign(other, {
    relationType: OPPOSITE[kind],
    relationCoModelSingularName: model.singularName,
    relationModelModuleName: module.name,
    relationCreateInverse: true,
    relationCoModelFieldName: field.name,
  });
  Object.assign(field, { relationCreateInverse: true, relationCoModelFieldName: other.name });
}

function ownJoinTable(draft: Draft, { model, field, place }: Side): void {
  const table = `${model.tableName ?? snakeCase(model.singularName)}_${snakeCase(field.name)}`;
  const problem = tableProblem(draft, table);
  if (problem) draft.fault(place, `The field name "${field.name}" ${problem}`);
  Object.assign(field, { isRelationManyToManyOwner: true, relationJoinTableName: table });
}

/** A field that the target already has, and that can only be meant as the other side. */
function findPartner(draft: Draft, side: Side, declared: Map<Field, Side>): Field | undefined {
  const { model, field, spec, kind, target } = side;
  const candidates = entries(target.model.fields).filter((other) => {
    const pointsBack = other !== field && other.relationCoModelSingularName === model.singularName;
    if (!pointsBack || (other.relationCoModelFieldName ?? field.name) !== field.name) return false;
    const otherSpec = draft.added.has(other) ? declared.get(other)?.spec : undefined;
    if (otherSpec?.inverse && looseKey(otherSpec.inverse) !== looseKey(field.name)) return false;
    if (other.relationType === OPPOSITE[kind]) return !other.isRelationManyToManyOwner;
    // `many: true` says only that there are many, so a many-to-one can claim it.
    return kind === 'many-to-one' && otherSpec?.many && !statedRelationType(otherSpec);
  });
  if (spec.inverse) return findNamed(candidates, spec.inverse);
  const named =
    candidates.find((other) => declared.get(other)?.spec.inverse) ??
    findNamed(candidates, plainInverseName(side));
  const [only] = candidates.length === 1 ? candidates : [];
  return named ?? (kind === 'one-to-many' || isPartOfTarget(side) ? only : undefined);
}

/** As an order's lines are, whatever the order calls them. `employee.project` may be beside `project.reviewers`. */
function isPartOfTarget({ model, field, kind, target }: Side): boolean {
  const whole = target.model.singularName;
  const diesWithIt = field.relationCascade === 'cascade';
  return (
    kind === 'many-to-one' && field.name === whole && (diesWithIt || model.singularName.startsWith(whole))
  );
}

function plainInverseName({ model, field, kind, target }: Side): string {
  if (model === target.model && field.name === 'parent') return 'children';
  if (model === target.model && field.name === 'children') return 'parent';
  if (kind === 'one-to-many') return model.singularName;
  return model.pluralName && model.pluralName !== model.singularName
    ? fieldName(model.pluralName)
    : pluralOf(model.singularName);
}

/** `leads` where that is unambiguous, and otherwise such as `ownerLeads`. */
function inverseName(draft: Draft, side: Side): string {
  const { model, field, spec, target } = side;
  if (spec.inverse) return fieldName(spec.inverse);
  const plain = plainInverseName(side);
  const isOneOfSeveral =
    model === target.model ||
    entries(model.fields).some(
      (other) => other !== field && other.relationCoModelSingularName === target.model.singularName,
    );
  const isNamedForRole = ![target.model.singularName, target.model.pluralName, 'parent', 'children'].includes(
    field.name,
  );
  const isTaken = fieldNameProblem(draft.models, target.model, { name: plain, type: 'relation' });
  return isTaken || (isOneOfSeveral && isNamedForRole) ? field.name + upperFirst(plain) : plain;
}
