import { type Entry, strings } from '../../metadata/types.js';
import { type Issues, isBlank, issue, quote, remove, text } from '../issue.js';
import type { Scope } from '../scope.js';
import { refersToRoles } from './references.js';
import { oneOf, requiredKeys } from './shapes.js';

export function* actions({ each }: Scope): Issues {
  for (const [action, title] of each('actions')) {
    yield* oneOf(title, action, 'type', ['solid', 'custom']);
    if (action.type === 'solid') yield* requiredKeys(title, action, ['modelUserKey', 'viewUserKey']);
    if (action.type === 'custom') yield* requiredKeys(title, action, ['customComponent']);
    if (!isBlank(action.domain) && !['"{}"', '{}', '[]'].includes(quote(action.domain))) {
      const remedy = 'Use a view with a defaultSavedFilter, or a security rule.';
      yield issue('ignored-key', [action, 'domain'], `${title} has a domain, which filters nothing.`, remedy);
    }
  }
}

export function* menus({ module, names, each }: Scope): Issues {
  const earlier = new Set<Entry>();
  for (const [menu, title] of each('menus')) {
    yield* refersToRoles(names, title, menu);
    const name = text(menu.parentMenuItemUserKey);
    const parent = names.in('menus').get(name);
    if (name && isBlank(menu.actionUserKey)) {
      const message = `${title} has a parent but no action, which makes the whole menu fail.`;
      yield issue('menu-without-action', [menu], message, 'Set actionUserKey, or move it to the top level.');
    }
    if (parent?.module === module && !earlier.has(parent.entry)) {
      const list = module.document.menus as Entry[];
      // Menus that are each other's parents have no right order.
      const canMove = isBlank(parent.entry.parentMenuItemUserKey) || earlier.has(grandparentOf(parent.entry));
      yield issue(
        'menu-order',
        [menu, 'parentMenuItemUserKey'],
        `${title} does not come after its parent ${name}, so seeding drops the parent.`,
        'Move the parent above it.',
        canMove ? () => moveBefore(list, parent.entry, menu) : undefined,
      );
    }
    earlier.add(menu);
    if (!parent) continue;
    const shut = strings(menu.roles).filter(
      (role) =>
        role !== 'Admin' && names.in('roles').has(role) && !strings(parent.entry.roles).includes(role),
    );
    for (const role of shut) {
      const message = `${title} is for ${role}, who cannot see its parent ${name}.`;
      yield issue('menu-hidden', [menu, 'roles'], message, "Add the role to the parent's roles.");
    }
  }

  function grandparentOf(parent: Entry): Entry {
    return names.in('menus').get(text(parent.parentMenuItemUserKey))?.entry ?? parent;
  }
}

function moveBefore(list: Entry[], parent: Entry, child: Entry): void {
  if (!list.includes(child) || list.indexOf(parent) < list.indexOf(child)) return;
  remove(list, parent);
  list.splice(list.indexOf(child), 0, parent);
}
