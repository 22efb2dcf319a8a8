import { type Entry, type Model, strings } from '../../metadata/types.js';
import type { Code } from '../codes.js';
import { type At, type Issues, issue, quote, suggest, text } from '../issue.js';
import type { Names, Scope } from '../scope.js';
import { ALL_SECTIONS, NEEDS, SECTIONS, type Section } from '../sections.js';

const TARGETS: typeof NEEDS = [...NEEDS, ['parentMenuItemUserKey', 'menus']];

const CODES: Partial<Record<Section, Code>> = {
  models: 'unknown-model',
  views: 'unknown-view',
  actions: 'unknown-action',
  menus: 'unknown-menu',
  roles: 'unknown-role',
};

export function* userKeyReferences({ module, names, sources, each }: Scope): Issues {
  const modules = names.modules.map(({ name }) => name);
  for (const section of ALL_SECTIONS) {
    for (const [entry, title] of each(section)) {
      const owner = text(entry.moduleUserKey);
      if (sources && owner && !modules.includes(owner)) {
        const message = `${title} names the module ${quote(owner)}, which does not exist.`;
        yield issue('unknown-module', [entry, 'moduleUserKey'], message, `Use ${quote(module.name)}.`);
      }
      // A lone file answers only for the entries that say they belong to its module.
      if (!sources && owner !== module.name) continue;
      for (const [key, target] of TARGETS) yield* refersTo(names, title, [entry, key], target, entry[key]);
      const model = section === 'modelSequences' && names.model(entry.modelUserKey);
      if (model) yield* refersToField(names, title, [entry, 'fieldUserKey'], model, entry.fieldUserKey);
    }
  }
}

export function* storageReferences({ fields, names, sources }: Scope): Issues {
  if (!sources) return;
  const key = 'mediaStorageProviderUserKey';
  for (const { field, title } of fields) {
    yield* refersTo(names, title, [field, key], 'mediaStorageProviders', field[key]);
  }
}

export function* refersTo(names: Names, title: string, at: At, section: Section, value: unknown): Issues {
  const name = text(value);
  if (!name || !names.lacks(section, name)) return;
  const noun = SECTIONS[section].noun.toLowerCase();
  yield issue(
    CODES[section] ?? 'unknown-entry',
    at,
    `${title} names the ${noun} ${quote(name)}, which does not exist.`,
    suggest(name, names.in(section).keys(), `Add that ${noun}, or name another.`),
  );
}

export function* refersToField(names: Names, title: string, at: At, model: Model, value: unknown): Issues {
  const name = text(value);
  if (!name || !names.lacksField(model, name)) return;
  yield issue(
    'unknown-field',
    at,
    `${title} names the field ${quote(name)}, which ${text(model.singularName)} does not have.`,
    suggest(name, names.fieldsOf(model).keys(), 'Name one of its fields.'),
  );
}

export function* refersToRoles(names: Names, title: string, entry: Entry, key = 'roles'): Issues {
  for (const role of strings(entry[key])) {
    const list = entry[key] as string[];
    yield* refersTo(names, title, [list, list.indexOf(role)], 'roles', role);
  }
}
