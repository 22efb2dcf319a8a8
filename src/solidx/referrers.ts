import { pathsIn } from './check/positions.js';
import { METADATA_RULES } from './check/rules/index.js';
import { type ModuleIssue, newIssues, runRules } from './check/run.js';
import { ALL_SECTIONS, holderOf, titleOf } from './check/sections.js';
import { Sources } from './check/sources.js';
import { partsApartFrom } from './check/unaffected.js';
import { groupBy } from './group-by.js';
import type { Catalog, Module } from './metadata/catalog.js';
import type { Entry, Model } from './metadata/types.js';
import type { Project } from './project.js';

const ANOTHER_NAME = 'armatureProbe';
const BROKEN_REFERENCE = /^unknown-|-inverse$|^invalid-rule$/;

/**
 * The entries that refer to `subjects`. They are the ones that `check` would fault if the subjects'
 * names changed, so whatever `check` learns to follow is found here too.
 */
export function referrersOf(project: Project, catalog: Catalog, subjects: Entry[]): string[] {
  if (subjects.length === 0) return [];
  const skipped = partsApartFrom(catalog, subjects);
  const run = { sources: new Sources(project), modules: [...catalog.modules, catalog.core], skipped };
  const brokenReferences = (): ModuleIssue[] =>
    runRules(METADATA_RULES, catalog, run).filter(
      ({ code, message }) => BROKEN_REFERENCE.test(code) && !message.includes(ANOTHER_NAME),
    );
  const key = subjects[0] && 'singularName' in subjects[0] ? 'singularName' : 'name';
  const names = subjects.map((subject) => subject[key]);
  const before = brokenReferences();
  for (const subject of subjects) subject[key] = ANOTHER_NAME;
  const after = brokenReferences();
  for (const [index, subject] of subjects.entries()) subject[key] = names[index];

  const found = [...groupBy(newIssues(before, after), ({ module }) => module)].flatMap(([module, issues]) => {
    const stepsTo = pathsIn(module.document, skipped);
    return issues.map(({ at: [owner, last] }) => place(module, [...stepsTo(owner), last ?? '']));
  });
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
