import difference from 'lodash-es/difference.js';
import pull from 'lodash-es/pull.js';
import type { Blueprint, RoleSpec } from '../../blueprint/schema.js';
import { findNamed, type Module, type PlacedModel } from '../../metadata/catalog.js';
import { CORE_MODULE } from '../../metadata/core.js';
import { ALL_VERBS, permissionsFor, type Verb } from '../../metadata/permissions.js';
import { entries, listAt, type Role, strings } from '../../metadata/types.js';
import { addMissing, type Draft, listIn } from '../draft.js';
import { menusOf, showMenu } from '../menus.js';

const SYNONYMS: Record<string, Verb | 'all'> = {
  view: 'read',
  list: 'read',
  add: 'create',
  edit: 'update',
  remove: 'delete',
  restore: 'recover',
  manage: 'all',
};

/** Whoever can change these can give themselves any access. */
const GUARDED = /^(User|RoleMetadata|PermissionMetadata|SecurityRule)Controller\.(?!findMany$|findOne$)/;

export function buildRoles(draft: Draft, module: Module, { roles = [] }: Blueprint): void {
  for (const spec of roles) {
    const known = draft.everyModule.flatMap(({ document }) => entries(document.roles));
    const name = findNamed(known, spec.name)?.name ?? spec.name.trim();
    if (name === '') {
      draft.fault('roles', 'A role needs a name.');
      continue;
    }
    draft.noteSpelling(spec.name, name);
    if (name === 'Admin') {
      draft.note('Admin always has every permission, so it needs no entry.');
      continue;
    }

    if (spec.remove) {
      removeRole(draft, name);
      continue;
    }

    const role = declareRole(module, name);
    const grants = readGrants(draft, module, name, spec.can);
    for (const [target, verbs] of readGrants(draft, module, name, spec.cannot)) {
      const { model } = target;
      const kept = grants.get(target) ?? [];
      if (verbs.some((verb) => kept.includes(verb)))
        draft.fault(
          `role ${name}, ${model.singularName}`,
          '`can` and `cannot` name the same thing. Keep one.',
        );
      withdraw(
        draft,
        verbs.flatMap((verb) => permissionsFor(model.singularName, verb)),
        name,
      );
    }
    const held = new Set(strings(role.permissions));
    grantNamed(module, role, [
      ...[...grants].flatMap(([target, verbs]) => grant(draft, role, held, target, verbs)),
      ...(spec.permissions ?? []).filter((each) => held.has(each) || isGrantable(draft, role, each)),
    ]);
  }
}

/** A role with nothing granted has no `permissions` key: SolidX reads an empty list as everything. */
export function declareRole({ document }: Module, name: string): Role {
  const role = entries(document.roles).find((each) => each.name === name) ?? { name };
  addMissing(listIn(document, 'roles'), [role]);
  return role;
}

function readGrants(
  draft: Draft,
  module: Module,
  role: string,
  specs: RoleSpec['can'] = [],
): Map<PlacedModel, Verb[]> {
  const grants = new Map<PlacedModel, Verb[]>();
  for (const grant of specs) {
    const place = `role ${role}, ${grant.model}`;
    const targets =
      grant.model.trim() === '*'
        ? [...draft.models.values()].filter((each) => each.module === module)
        : grant.model.split(',').flatMap((name) => draft.requireModel(place, name.trim()) ?? []);
    const verbs = grant.do.flatMap((word) => {
      if (word.toLowerCase() === 'crud') return ALL_VERBS.filter((verb) => verb !== 'recover');
      const verb = word === '*' ? 'all' : draft.choose(place, word, [...ALL_VERBS, 'all'], SYNONYMS);
      return verb === 'all' ? ALL_VERBS : (verb ?? []);
    });
    for (const target of targets) grants.set(target, [...(grants.get(target) ?? []), ...verbs]);
  }
  return grants;
}

/** Grants permissions by their exact names, such as that of a custom endpoint. */
export function grantNamed(module: Module, role: Role, names: string[]): void {
  const missing = difference(names, strings(role.permissions));
  if (missing.length === 0) return;
  addMissing(listIn(role, 'permissions'), missing);
  // Listed here, they exist before their controller is built; otherwise the seed aborts.
  addMissing(listIn(module.document, 'permissions'), missing);
}

function isGrantable(draft: Draft, role: Role, name: string): boolean {
  const refuse = (message: string): boolean => draft.fault(`role ${role.name}, ${name}`, message) ?? false;
  const isEndpoint = /^[A-Z]\w*Controller\.\w+$/.test(name);
  if (GUARDED.test(name))
    return refuse('Whoever has it can make themselves Admin, so grant it in the admin UI.');
  if (!isEndpoint && !/^[\w-]+:\S+$/.test(name))
    return refuse('SolidX compares exact names. Give one such as SalaryController.calculate, or use `can`.');
  if (!draft.site.core.earlierName) return true;
  if (!isEndpoint) return refuse('This core has permissions only for the methods of controllers.');
  draft.note(
    `Write the method of ${name} before the next start: this core's seed fails on a permission that it cannot find.`,
  );
  return true;
}

/** From the role of this name or, with none, from every role. */
export function withdraw(draft: Draft, permissions: string[], name?: string): void {
  for (const role of draft.catalog.modules.flatMap(({ document }) => entries(document.roles))) {
    if (
      role.name !== (name ?? role.name) ||
      !strings(role.permissions).some((each) => permissions.includes(each))
    )
      continue;
    if (pull(role.permissions ?? [], ...permissions).length === 0) delete role.permissions;
  }
}

function removeRole(draft: Draft, name: string): void {
  if (findNamed(draft.catalog.core.document.roles, name)) {
    draft.fault(`role ${name}`, 'This role is built into SolidX, and cannot be removed.');
    return;
  }
  for (const module of draft.catalog.modules) {
    // A pruning seed deletes rules but not roles, so its users would see every row.
    if (listAt(module.document, 'securityRules').some(({ roleUserKey }) => roleUserKey === name))
      draft.fault(
        `role ${name}`,
        'It has row rules. Delete it in the admin UI, remove its `rules`, and then remove it.',
      );
    const roles = module.document.roles ?? [];
    pull(roles, ...entries(roles).filter((role) => role.name === name));
    for (const menu of entries(module.document.menus))
      if (strings(menu.roles).includes(name)) pull(menu.roles ?? [], name);
  }
}

/** Shows the model's menus to a role that may read it, and gives the permissions that the verbs stand for. */
function grant(draft: Draft, role: Role, held: Set<string>, target: PlacedModel, verbs: Verb[]): string[] {
  const model = target.model.singularName;
  const isCore = target.module.name === CORE_MODULE;
  if ((isCore || target.model.parentModelUserKey === 'user') && verbs.some((verb) => verb !== 'read')) {
    draft.fault(
      `role ${role.name}, ${model}`,
      `Whoever can edit users can make themselves Admin, so a blueprint grants only \`read\` on ${model}.`,
    );
    return [];
  }
  const kept = ALL_VERBS.filter(
    (verb) => !verbs.includes(verb) && permissionsFor(model, verb).some((name) => held.has(name)),
  );
  if (kept.length > 0)
    draft.note(`${role.name} can still ${kept.join(', ')} ${model}: \`can\` only adds, so use \`cannot\`.`);

  const seesMenus = !isCore && verbs.includes('read') && role.name !== 'Public';
  for (const menu of seesMenus ? menusOf(target) : []) {
    // That module may be seeded first, and would then drop a role that it does not know.
    declareRole(target.module, role.name);
    showMenu(target.module, menu, [role.name]);
  }
  return verbs.flatMap((verb) => permissionsFor(model, verb));
}
