import { InputError } from '../runtime/errors.js';
import { text } from './check/issue.js';
import { entriesOf, type Section } from './check/sections.js';
import { choices } from './faults.js';
import { allFields, type Catalog, findModel, findNamed, indexModels, modelsOf } from './metadata/catalog.js';
import { describeField, describeRole } from './metadata/describe.js';
import { permissionPrefix, permissionsFor } from './metadata/permissions.js';
import { type Entry, entries, type Model, type Role, strings } from './metadata/types.js';
import type { Project } from './project.js';
import { referrersOf } from './referrers.js';

type Named = Entry & { name: string };

/** What refers to a model, a field (`lead.stage`), a view or a role, and who may edit the records concerned. */
export function describeUses(project: Project, catalog: Catalog, given: string, ofModel?: string): string {
  const models = indexModels(catalog);
  const [owner, fieldName] = given.includes('.') ? given.split('.') : [ofModel, given];
  const parent = owner ? findModel(models, owner)?.model : undefined;
  const field = parent && findNamed(allFields(models, parent), fieldName ?? '');
  const model = findModel(models, given)?.model;
  const view = findNamed(everyEntry(catalog, 'views'), given);
  const role = findNamed(everyEntry(catalog, 'roles'), given);
  const answers: string[] = [];
  const describe = (title: string, subjects: Named[], more: Record<string, string[]>): void => {
    answers.push(
      `${title}\n${grouped({ 'referred to by': referrersOf(project, catalog, subjects).flat(), ...more })}`,
    );
  };
  const namesakes = (section: Section, { name }: Named): Named[] =>
    everyEntry(catalog, section).filter((each) => each.name === name);

  if (parent && field) {
    const title = `field ${parent.singularName}.${describeField(field)}`;
    describe(title, [field], { 'may edit': editors(catalog, parent.singularName) });
  }
  if (view) {
    const title = `view ${view.name} of model ${text(view.modelUserKey)}`;
    describe(title, namesakes('views', view), { 'may edit': editors(catalog, text(view.modelUserKey)) });
  }
  if (role) {
    const grants = namesakes('roles', role);
    describe(`role ${role.name}`, grants, { grants: grants.map(describeRole) });
  }
  // A role and a model often share a name, as Manager and manager do.
  if (model) answers.push(`model ${model.singularName}\n${describeModel(project, catalog, model)}`);
  if (answers.length > 0) return answers.join('\n\n');

  const known = parent
    ? allFields(models, parent).map(({ name }) => `${parent.singularName}.${name}`)
    : [...everyEntry(catalog, 'views'), ...everyEntry(catalog, 'roles')].map(({ name }) => text(name));
  throw new InputError(`There is no model, model.field, view or role "${given}". ${choices(given, known)}`);
}

export function describeModel(project: Project, catalog: Catalog, model: Model): string {
  const name = model.singularName;
  const own = (section: Section): Named[] =>
    everyEntry(catalog, section).filter((each) => each.modelUserKey === name);
  const actions = own('actions').map((action) => action.name);
  const relations = [...catalog.modules, catalog.core].flatMap(modelsOf).flatMap((other) =>
    entries(other.fields)
      .filter((field) => field.type === 'relation' && field.relationCoModelSingularName === name)
      .map((field) => ({ field, label: `${other.singularName}.${field.name} (${field.relationType})` })),
  );
  const [showing = [], naming = []] = referrersOf(
    project,
    catalog,
    relations.map(({ field }) => field),
    [model],
  );
  const prefix = permissionPrefix(name);
  const isListed = /^(View|Action) .*\(modelUserKey\)$|\(relationCoModelSingularName\)$/;
  return grouped({
    fields: entries(model.fields).map(describeField),
    'pointed at by': relations.map(({ label }) => label),
    views: own('views').map((view) => `${view.name} (${text(view.type)})`),
    'views that show those relations': showing.filter((each) => each.startsWith('View ')),
    actions,
    menus: everyEntry(catalog, 'menus')
      .filter((menu) => actions.includes(text(menu.actionUserKey)))
      .map((menu) => `${menu.name} (seen by ${[...new Set(['Admin', ...strings(menu.roles)])].join(', ')})`),
    'also referred to by': naming.filter((each) => !isListed.test(each)),
    'may edit': editors(catalog, name),
    'roles, besides Admin': rolesOf(catalog).flatMap((role) => {
      const permissions = strings(role.permissions).filter((each) => each.startsWith(prefix));
      return permissions.length > 0 || role.permissions?.length === 0
        ? describeRole({ ...role, permissions })
        : [];
    }),
  });
}

/** As the files have it: a grant made in the admin UI is only in the database. */
function editors(catalog: Catalog, model: string): string[] {
  const needed = permissionsFor(model, 'update');
  const names = rolesOf(catalog)
    .filter(
      ({ permissions }) =>
        permissions?.length === 0 || strings(permissions).some((each) => needed.includes(each)),
    )
    .map(({ name }) => name);
  const rules = everyEntry(catalog, 'securityRules').filter((rule) => rule.modelMetadataUserKey === model);
  return [...new Set(['Admin', ...names])].map((role) => {
    const limits = rules.filter((rule) => rule.roleUserKey === role).map(({ name }) => name);
    return limits.length > 0 ? `${role} (only the rows of ${limits.join(' or ')})` : role;
  });
}

function rolesOf(catalog: Catalog): Role[] {
  return everyEntry(catalog, 'roles').filter(({ name }) => name !== 'Admin');
}

function everyEntry({ modules, core }: Catalog, section: Section): Named[] {
  return [...modules, core].flatMap((module) => entriesOf(module, section) as Named[]);
}

function grouped(groups: Record<string, string[]>): string {
  return Object.entries(groups)
    .map(([title, lines]) => `${title}:${lines.map((line) => `\n  ${line}`).join('') || ' none'}`)
    .join('\n');
}
