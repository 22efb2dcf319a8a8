import { pathsIn } from './check/positions.js';
import { METADATA_RULES } from './check/rules/index.js';
import { newIssues, runRules } from './check/run.js';
import { ALL_SECTIONS, holderOf, titleOf } from './check/sections.js';
import { Sources } from './check/sources.js';
import { partsWithout } from './check/unaffected.js';
import type { Catalog, Module } from './metadata/catalog.js';
import type { Model } from './metadata/types.js';
import type { Project } from './project.js';

const ANOTHER_NAME = 'armatureProbe';
const BROKEN_REFERENCE = /^unknown-|-inverse$|^invalid-rule$/;

/**
 * The entries that refer to `subjects`. They are the ones that `check` would fault if the subjects'
 * names changed, so whatever `check` learns to follow is found here too.
 */
export function referrersOf(
  project: Project,
  catalog: Catalog,
  subjects: Record<string, unknown>[],
): string[] {
  if (subjects.length === 0) return [];
  const modules = [...catalog.modules, catalog.core];
  const key = subjects[0] && 'singularName' in subjects[0] ? 'singularName' : 'name';
  const names = subjects.map((subject) => subject[key]);
  const run = { sources: new Sources(project), modules, skipped: partsWithout(catalog, names.map(String)) };
  const before = runRules(METADATA_RULES, catalog, run);
  for (const subject of subjects) subject[key] = ANOTHER_NAME;
  const after = runRules(METADATA_RULES, catalog, run);
  for (const [index, subject] of subjects.entries()) subject[key] = names[index];

  const paths = new Map(modules.map((module) => [module, pathsIn(module.document)]));
  const found = newIssues(before, after)
    .filter(({ code, message }) => BROKEN_REFERENCE.test(code) && !message.includes(ANOTHER_NAME))
    .map(({ module, at: [owner, last] }) =>
      place(module, [...(paths.get(module)?.(owner) ?? []), last ?? '']),
    );
  return [...new Set(found)];
}

/** Such as `View lead-list-view (groupBy)`. */
function place(module: Module, path: (string | number)[]): string {
  const steps = path[0] === 'moduleMetadata' ? path.slice(1) : path;
  const [first, index, inner, fieldIndex] = steps;
  const section = ALL_SECTIONS.find((each) => each === first);
  const key = steps.findLast((step) => typeof step === 'string' && step !== '');
  const entry = section && (holderOf(module, section)[section] as Model[])[Number(index)];
  if (!section || !entry) return `Module ${module.name} (${key})`;
  const field = inner === 'fields' ? entry.fields?.[Number(fieldIndex)] : undefined;
  const title = field ? `Field ${entry.singularName}.${field.name}` : titleOf(section, entry);
  return key === 'name' ? title : `${title} (${key})`;
}
