import type { RuleSpec } from '../../blueprint/access.js';
import type { Blueprint } from '../../blueprint/schema.js';
import type { Module } from '../../metadata/catalog.js';
import { ACTIVE_USER, describeFilter, NO_ROW, usesOfUser } from '../../metadata/filters.js';
import { kebabCase } from '../../metadata/naming.js';
import type { Model } from '../../metadata/types.js';
import { listAt } from '../../metadata/types.js';
import { assign, type Draft } from '../draft.js';
import { addEntry, findEntry, relatedModel, removeEntries, requireField, requireRoles } from '../lookup.js';
import { allOf, conditionsOf, type Filter } from '../where.js';
import { declareRole } from './roles.js';

export function buildRules(draft: Draft, named: Module, { rules = [] }: Blueprint): void {
  const seen = new Set<string>();
  for (const spec of rules) {
    const place = `rule for ${spec.role}, ${spec.model}`;
    const target = draft.requireModel(place, spec.model);
    const [role] = requireRoles(draft, place, [spec.role]);
    if (!target || !role) continue;
    const model = target.model.singularName;
    // SolidX writes a rule back into its model's file, and seeds that model no sooner.
    const module = target.module === draft.catalog.core ? named : target.module;
    const given = spec.name ?? `${model}-${kebabCase(role)}-rows`;
    const name = String(findEntry(draft, module, 'securityRules', given)?.name ?? given);
    if (seen.has(name))
      draft.fault(place, 'It is listed twice. Merge the two with `or`, or give each a `name`.');
    seen.add(name);

    const all = listAt(module.document, 'securityRules');
    const family = all.filter((rule) => String(rule.name).replace(/-or-\d+$/, '') === name);
    if (family.some((rule) => rule.roleUserKey !== role || rule.modelMetadataUserKey !== model))
      draft.fault(place, `The rule ${name} is for another role or model. Choose another \`name\`.`);
    if (spec.remove) {
      removeEntries(draft, module, 'securityRules', family);
      continue;
    }
    if (role === 'Public') draft.fault(place, 'SolidX applies rules only to people who are signed in.');
    declareRole(module, role);

    const filters = spec.provider ? [NO_ROW] : alternatives(draft, place, target.model, spec);
    if (spec.provider && (spec.where || spec.mine))
      draft.fault(place, 'Give `provider`, or else `mine` and `where`.');
    const wanted = new Map(
      filters.map((filter, index) => [index === 0 ? name : `${name}-or-${index + 1}`, filter]),
    );
    // A rule that left the file would stay in the database and go on showing its rows, so it is emptied instead.
    for (const ruleName of new Set([...wanted.keys(), ...family.map((rule) => String(rule.name))])) {
      const rule =
        family.find((each) => each.name === ruleName) ??
        addEntry(module.document, 'securityRules', { name: ruleName });
      const filter = wanted.get(ruleName) ?? NO_ROW;
      const provider = ruleName === name ? spec.provider : undefined;
      assign(rule, {
        description: provider ? `Rows that ${provider} allows` : `Rows where ${describeFilter(filter)}`,
        roleUserKey: role,
        modelMetadataUserKey: model,
        securityRuleConfig: { filters: filter },
        securityRuleConfigProvider: provider ?? (rule.securityRuleConfigProvider ? null : undefined),
      });
    }
    const others = all.filter(
      (rule) => !family.includes(rule) && rule.roleUserKey === role && rule.modelMetadataUserKey === model,
    );
    if (others.length > 0)
      draft.note(
        `${role} also sees the ${model} rows that these rules allow: ${others.map((rule) => rule.name).join(', ')}.`,
      );
  }
}

/** One filter for each use of the user's id, since SolidX fills in only the first, and shows what any rule allows. */
function alternatives(draft: Draft, place: string, model: Model, { mine = [], where }: RuleSpec): Filter[] {
  if (mine.length === 0 && !where)
    return draft.fault(place, 'A rule needs `mine`, `where` or `provider`.') ?? [];
  const context = { draft, place };
  const owners = mine.filter((path) => leadsToUser(draft, place, model, path));
  const conditions = [
    ...(owners.length > 0
      ? [{ $or: owners.flatMap((path) => conditionsOf(context, model, { [path]: ACTIVE_USER })) }]
      : []),
    ...(where ? conditionsOf(context, model, where) : []),
  ];
  const [personal, ...others] = conditions.filter((condition) => usesOfUser(condition) > 0);
  const options = (personal?.$or as Filter[] | undefined) ?? [personal];
  const filters = options.map((option) =>
    allOf(conditions.map((each) => (each === personal && option) || each)),
  );
  if (others.length > 0 || filters.some((filter) => usesOfUser(filter) > 1))
    draft.fault(
      place,
      `SolidX fills in ${ACTIVE_USER} once in a rule. Use it in the branches of one \`or\` only, or name a \`provider\`.`,
    );
  return filters;
}

function leadsToUser(draft: Draft, place: string, model: Model, path: string): boolean {
  const isUser = (each?: Model): boolean =>
    each?.singularName === 'user' || each?.parentModelUserKey === 'user';
  const [name = '', ...rest] = path.split('.');
  const field = requireField(draft, place, model, name, (each) =>
    rest.length > 0
      ? each.type === 'relation'
      : isUser(relatedModel(draft, each)) ||
        /^(crea|upda)tedBy$/.test(each.name) ||
        (each.name === 'id' && isUser(model)),
  );
  const next = field && rest.length > 0 && relatedModel(draft, field);
  return next ? leadsToUser(draft, place, next, rest.join('.')) : field !== undefined;
}
