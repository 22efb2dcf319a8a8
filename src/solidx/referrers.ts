import memoize from 'lodash-es/memoize.js';
import { pathsIn } from './check/positions.js';
import { REFERENCE_RULES } from './check/rules/index.js';
import { type ModuleIssue, newIssues, runRules } from './check/run.js';
import { ALL_SECTIONS, holderOf, titleOf } from './check/sections.js';
import { Sources } from './check/sources.js';
import { partsApartFrom } from './check/unaffected.js';
import type { Catalog, Module } from './metadata/catalog.js';
import type { Entry, Model } from './metadata/types.js';
import type { Project } from './project.js';

const ANOTHER_NAME = 'armatureProbe';
const BROKEN_REFERENCE = /^unknown-|-inverse$|^invalid-rule$/;

/**
 * For each group of subjects, the entries that refer to them. They are the ones that `check` would fault if the
 * subjects' names changed, so whatever `check` learns to follow is found here too.
 */
export function referrersOf(project: Project, catalog: Catalog, ...groups: Entry[][]): string[][] {
  const skipped = partsApartFrom(catalog, groups.flat());
  const run = { sources: new Sources(project), modules: [...catalog.modules, catalog.core], skipped };
  const brokenReferences = (): ModuleIssue[] =>
    runRules(REFERENCE_RULES, catalog, run).filter(
      ({ code, message }) => BROKEN_REFERENCE.test(code) && !message.includes(ANOTHER_NAME),
    );
  const pathsOf = memoize((module: Module) => pathsIn(module.document, skipped));
  const before = brokenReferences();
  return groups.map((subjects) => {
    const found = newIssues(before, whileRenamed(subjects, brokenReferences)).map(
      ({ module, at: [owner, last] }) => place(module, [...pathsOf(module)(owner), last ?? '']),
    );
    return [...new Set(found)];
  });
}

function whileRenamed<T>(subjects: Entry[], work: () => T): T {
  const key = subjects[0] && 'singularName' in subjects[0] ? 'singularName' : 'name';
  const names = subjects.map((subject) => subject[key]);
  for (const subject of subjects) subject[key] = ANOTHER_NAME;
  const result = work();
  for (const [index, subject] of subjects.entries()) subject[key] = names[index];
  return result;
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
