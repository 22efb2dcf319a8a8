import { modelsOf } from '../../metadata/catalog.js';
import { sameJson } from '../../metadata/json.js';
import { type Entry, entries } from '../../metadata/types.js';
import { type Issue, type Issues, issue, quote, remove, text } from '../issue.js';
import type { Scope } from '../scope.js';
import { ALL_SECTIONS, entriesOf, holderOf, nameOf, type Section, titleOf } from '../sections.js';

/** Modules share these on purpose: a role's grants add up, and the others are only created once. */
const SHARED: Section[] = ['roles', 'users', 'locales', 'mediaStorageProviders'];

export function* duplicateEntries({ module, names }: Scope): Issues {
  for (const section of ALL_SECTIONS) {
    const seen = new Map<string, Entry>();
    for (const entry of entriesOf(module, section)) {
      const name = nameOf(section, entry);
      const earlier = seen.get(name);
      const owner = names.in(section).get(name)?.module;
      seen.set(name, entry);
      if (!owner) continue;
      if (earlier) {
        yield repeated(
          titleOf(section, entry),
          holderOf(module, section)[section] as Entry[],
          earlier,
          entry,
        );
      } else if (owner !== module && !SHARED.includes(section) && !overridesCore(section, owner.name)) {
        const message = `${titleOf(section, entry)} is also in the module ${owner.name}, and seeding takes that one over.`;
        yield issue(
          'duplicate-name',
          [entry],
          message,
          'Rename one: the name must be unique in the project.',
        );
      }
    }
  }

  /** Apps restyle core's screens and templates by seeding an entry of the same name. */
  function overridesCore(section: Section, owner: string): boolean {
    return section !== 'models' && owner === names.catalog.core.name;
  }
}

export function* duplicateFields({ models }: Scope): Issues {
  for (const model of models) {
    const seen = new Map<string, Entry>();
    for (const field of entries(model.fields)) {
      const name = text(field.name);
      const earlier = name && seen.get(name);
      if (earlier)
        yield repeated(`Field ${text(model.singularName)}.${name}`, model.fields ?? [], earlier, field);
      seen.set(name, field);
    }
  }
}

export function* duplicateTables({ module, names }: Scope): Issues {
  for (const model of modelsOf(module)) {
    const first = names.tables.get(text(model.tableName));
    if (!first || model.isChild || first.singularName === model.singularName) continue;
    yield issue(
      'duplicate-table',
      [model, 'tableName'],
      `${titleOf('models', model)} has the table ${quote(model.tableName)} of ${text(first.singularName)}, so seeding fails.`,
      'Give the newer model a table of its own.',
    );
  }
}

function repeated(title: string, list: Entry[], earlier: Entry, entry: Entry): Issue {
  const message = `${title} is defined twice.`;
  return sameJson(earlier, entry)
    ? issue('duplicate-name', [entry], message, 'Remove this copy: the two are equal.', () =>
        remove(list, entry),
      )
    : issue('duplicate-name', [entry], message, 'The two differ. Merge them into one, or rename one.');
}
