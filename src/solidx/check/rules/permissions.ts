import { CORE_MODELS, words } from '../../metadata/core.js';
import { className } from '../../metadata/naming.js';
import { VERBS } from '../../metadata/permissions.js';
import { type Entry, isRecord } from '../../metadata/types.js';
import { type Issues, issue, quote, remove, text } from '../issue.js';
import type { Names, Scope } from '../scope.js';
import type { Sources } from '../sources.js';

const GENERATED_METHODS = [...Object.values(VERBS).flat(), 'publish', 'unpublish'];

/** Whose methods cannot be known until core is installed. */
const CORE_CONTROLLER = new RegExp(
  `^(${[...CORE_MODELS.map(className), ...words('\\w*Authentication \\w+Webhook Module\\w+ Dashboard\\w* Agent\\w+ AiInteraction Info Service Test TestQueue')].join('|')})Controller$`,
);

export function* permissionLists({ each }: Scope): Issues {
  for (const [role, title] of each('roles')) {
    const list = role.permissions;
    if (!Array.isArray(list)) continue;
    if (role.name !== 'Admin' && !list.some(permissionName)) {
      yield issue(
        'empty-permissions',
        [role, 'permissions'],
        `${title} has an empty list of permissions, which SolidX reads as every permission.`,
        'Remove the key. If it was ever seeded, also revoke the grants in the admin UI.',
        () => delete role.permissions,
      );
    }
    const seen = new Set<string>();
    for (const [index, item] of list.entries()) {
      const name = permissionName(item);
      if (name && seen.has(name)) {
        const message = `${title} lists ${name} twice, so seeding fails.`;
        yield issue('duplicate-permission', [list, index], message, 'Remove this one.', () =>
          revoke(role, item),
        );
      } else if (name.endsWith('.*')) {
        const message = `${title} has ${name}, but SolidX compares exact names, so that grants nothing.`;
        yield issue(
          'wildcard-permission',
          [list, index],
          message,
          'List each method, such as findMany and findOne.',
        );
      }
      seen.add(name);
    }
  }
}

export function* permissionNames({ module, names, sources, skipped, each }: Scope): Issues {
  if (!sources || !names.isComplete) return;
  const { document } = module;
  const declared = new Set(names.modules.flatMap((each) => namesIn(each.document)));
  const standing = standingIn(names, sources);
  for (const [role, title] of each('roles')) {
    for (const [index, name] of namesIn(role).entries()) {
      if (!name || name.endsWith('.*') || declared.has(name)) continue;
      const list = role.permissions as unknown[];
      const item = list[index];
      const subject = `${title} has the permission ${quote(name)}`;
      const state = standing(name);
      if (state === 'absent') {
        const remedy =
          'Remove it. To keep it, write that controller method, or list the name under the top-level permissions.';
        yield issue(
          'unknown-permission',
          [list, index],
          `${subject}, which does not exist, so seeding fails.`,
          remedy,
          () => revoke(role, item),
        );
      } else if (state === 'ungenerated') {
        const message = `${subject}, whose controller is not generated yet, so seeding fails until it is built.`;
        const declare = (): void => {
          document.permissions ??= [];
          if (Array.isArray(document.permissions) && !document.permissions.includes(name))
            document.permissions.push(name);
        };
        yield issue(
          'unbuilt-permission',
          [list, index],
          message,
          'List it under the top-level permissions too.',
          declare,
        );
      }
    }
  }
  for (const [index, name] of namesIn(document).entries()) {
    if (skipped.has(name) || !/Controller\.\w+$/.test(name) || standing(name) !== 'absent') continue;
    const message = `The permission ${quote(name)} is declared, but no controller has that method.`;
    const at = [document.permissions as string[], index] as const;
    yield {
      ...issue('unused-permission', at, message, 'Write the method, or remove the name.'),
      awaits: name,
    };
  }
}

function standingIn(names: Names, sources: Sources): (name: string) => 'exists' | 'ungenerated' | 'absent' {
  const generated = new Set(
    [...names.in('models')].flatMap(([name, { module }]) =>
      module === names.catalog.core ? [] : `${className(name)}Controller`,
    ),
  );
  return (name) => {
    const [controller = '', method = '', ...rest] = name.split('.');
    if (name === 'mcp:invoke' && !names.knowsCore) return 'exists';
    if (rest.length > 0) return 'absent';
    const found = sources.backend.classes.get(controller) ?? sources.core.classes.get(controller);
    if (found) return found.methods?.has(method) === false ? 'absent' : 'exists';
    if (generated.has(controller)) return GENERATED_METHODS.includes(method) ? 'ungenerated' : 'absent';
    return sources.core.classes.size === 0 && CORE_CONTROLLER.test(controller) ? 'exists' : 'absent';
  };
}

/** Never leaves an empty list behind, since that grants everything. */
function revoke(role: Entry, item: unknown): void {
  const list = role.permissions;
  if (!Array.isArray(list)) return;
  remove(list, item);
  if (!list.some(permissionName)) delete role.permissions;
}

function namesIn(owner: Entry): string[] {
  return Array.isArray(owner.permissions) ? owner.permissions.map(permissionName) : [];
}

function permissionName(item: unknown): string {
  return text(isRecord(item) ? item.name : item);
}
