import { usualColumn } from '../../metadata/storage.js';
import type { Field, Model, RelationType } from '../../metadata/types.js';
import { CASCADES, OPPOSITE } from '../../metadata/vocabulary.js';
import { type Issues, issue, quote, suggest, text } from '../issue.js';
import type { ModelField, Names, Scope } from '../scope.js';
import { oneOf, requiredKeys } from './shapes.js';

export function* relationSettings({ fields }: Scope): Issues {
  for (const { field, title } of fields) {
    if (field.type !== 'relation') continue;
    yield* requiredKeys(title, field, ['relationType', 'relationCoModelSingularName']);
    yield* oneOf(title, field, 'relationType', Object.keys(OPPOSITE));
    if (field.relationType !== 'many-to-one') continue;
    yield* oneOf(title, field, 'relationCascade', CASCADES);
    if (field.required && field.relationCascade === 'set null') {
      const message = `${title} is required and also set to null when its target is deleted, so that delete fails.`;
      yield issue(
        'required-set-null',
        [field, 'relationCascade'],
        message,
        'Use restrict or cascade, or make it optional.',
      );
    }
    const usual = usualColumn({ ...field, name: text(field.name) });
    if (field.columnName && !field.relationCoModelColumnName && field.columnName !== usual) {
      const message = `${title} sets columnName, which a many-to-one ignores: its column is ${usual}.`;
      yield issue(
        'ignored-key',
        [field, 'columnName'],
        message,
        'Remove it; relationCoModelColumnName names the column.',
      );
    }
  }
}

export function* relationTargets({ module, fields, names, sources }: Scope): Issues {
  for (const each of fields) {
    const { field, title } = each;
    const name = text(field.relationCoModelSingularName);
    if (field.type !== 'relation' || !name) continue;
    const at = [field, 'relationCoModelSingularName'] as const;
    const stated = text(field.relationModelModuleName);
    const placed = names.in('models').get(name);
    if (!placed) {
      const isKnowable = sources || !stated || stated === module.name;
      if (!isKnowable || !names.lacks('models', name)) continue;
      const remedy = suggest(name, names.in('models').keys(), 'Add that model, or remove the relation.');
      yield issue(
        'unknown-model',
        at,
        `${title} points at the model ${quote(name)}, which does not exist.`,
        remedy,
      );
      continue;
    }
    if (names.contested.has(name)) continue;
    const target = placed.entry as Model;
    const home = placed.module.name;
    if (stated ? stated !== home : placed.module !== module) {
      yield issue(
        'unknown-module',
        [field, 'relationModelModuleName'],
        `${title} looks for ${name} in the module ${quote(stated || module.name)}, but it is in ${home}.`,
        `Set relationModelModuleName to ${quote(home)}.`,
        () => Object.assign(field, { relationModelModuleName: home }),
      );
    }
    if (field.relationType === 'many-to-one' && !hasUserKey(names, target)) {
      const message = `${title} points at ${name}, which has no user key to show its records by.`;
      yield issue(
        'missing-user-key',
        at,
        message,
        `Set userKeyFieldUserKey on ${name}, to a unique text field.`,
      );
    }
    if (Object.hasOwn(OPPOSITE, text(field.relationType))) yield* inverse(names, each, target);
  }
}

function* inverse(names: Names, { model, field, title }: ModelField, target: Model): Issues {
  const kind = field.relationType as RelationType;
  const isOwner = field.isRelationManyToManyOwner === true;
  const needsIt = kind === 'one-to-many' || (kind === 'many-to-many' && !isOwner);
  if (!needsIt && !field.relationCreateInverse) return;

  const own = text(model.singularName);
  const name = text(field.relationCoModelFieldName) || (kind === 'one-to-many' ? own : `${own}s`);
  const there = `${target.singularName}.${name}`;
  const wanted = `a ${OPPOSITE[kind]} to ${own}`;
  const other = names.fieldsOf(target).get(name);
  const at = [field, 'relationCoModelFieldName'] as const;
  if (!needsIt && (!other || !field.relationCoModelFieldName)) {
    const partner = [...names.fieldsOf(target).values()].find(
      (each) => pointsBack(names, each, model) && each.relationType === OPPOSITE[kind],
    );
    const cause = field.relationCoModelFieldName
      ? `the inverse ${there}, which does not exist`
      : 'an inverse, but names none';
    yield issue(
      'unpaired-inverse',
      [field, 'relationCreateInverse'],
      `${title} asks for ${cause}. Only the admin UI creates one.`,
      partner
        ? `If that is ${target.singularName}.${text(partner.name)}, make the two name each other in relationCoModelFieldName.`
        : `Add ${there} as ${wanted}, or set relationCreateInverse to false.`,
    );
  } else if (!other) {
    const remedy = `Add it as ${wanted}${kind === 'many-to-many' ? ', or make this side the owner' : ''}.`;
    yield issue(
      'missing-inverse',
      at,
      `${title} needs its other side, ${there}, which does not exist.`,
      remedy,
    );
  } else if (!pointsBack(names, other, model) || other.relationType !== OPPOSITE[kind]) {
    const message = `${title} has ${there} as its other side, which is not ${wanted}.`;
    yield issue('mismatched-inverse', at, message, 'Make the two fields name each other.');
  } else if (kind === 'many-to-many' && isOwner === (other.isRelationManyToManyOwner === true)) {
    const message = `${title} and ${there} ${isOwner ? 'both own the join table' : 'have no owner, so there is no join table'}.`;
    yield issue(
      'join-table-owner',
      [field, 'isRelationManyToManyOwner'],
      message,
      'Set isRelationManyToManyOwner on exactly one side.',
    );
  }
}

function pointsBack(names: Names, other: Field, model: Model): boolean {
  return names.lineage(model).some((each) => each.singularName === other.relationCoModelSingularName);
}

function hasUserKey(names: Names, model: Model): boolean {
  return (
    names.lineage(model).some((each) => each.userKeyFieldUserKey) ||
    [...names.fieldsOf(model).values()].some((field) => field.isUserKey)
  );
}
