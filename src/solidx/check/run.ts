import { InputError } from '../../runtime/errors.js';
import { counted, visibleText } from '../../runtime/text.js';
import type { Catalog, Module } from '../metadata/catalog.js';
import { className, kebabCase } from '../metadata/naming.js';
import type { Issue, Rule } from './issue.js';
import { Names, type Scope, scopeOf } from './scope.js';
import type { Sources } from './sources.js';

export interface ModuleIssue extends Issue {
  module: Module;
}

const MOST_FAULTS = 100_000;

interface Run {
  sources?: Sources | undefined;
  /** Those to report on; all, if omitted. */
  modules?: Module[];
  skipped?: Scope['skipped'];
}

/** An unreadable module is left out: whatever could be read of it would only give false alarms. */
export function runRules(
  rules: Rule[],
  catalog: Catalog,
  { sources, modules = catalog.modules, skipped = new Set() }: Run,
): ModuleIssue[] {
  const names = new Names(catalog);
  const issues: ModuleIssue[] = [];
  for (const module of modules.filter(({ unreadable }) => !unreadable)) {
    const scope = scopeOf(module, names, sources, skipped);
    for (const rule of rules) {
      for (const found of rule(scope)) {
        if (issues.push({ ...found, module }) <= MOST_FAULTS) continue;
        throw new InputError(
          `The metadata has over ${counted(MOST_FAULTS, 'fault')}. Restore the module ${module.name}, or mend this first: ${visibleText(found.message)}`,
        );
      }
    }
  }
  return issues;
}

/** Matches by what an issue says, not by where it is; a second of the same is new. */
export function newIssues(
  before: ModuleIssue[],
  after: ModuleIssue[],
  renamed: string[] = [],
): ModuleIssue[] {
  // An old fault is the same one under a new name, so the names on either side of a rename do not count.
  const masked = new Set(renamed.flatMap((name) => [name, `${className(name)}Controller`, kebabCase(name)]));
  const identity = ({ module, code, message }: ModuleIssue): string =>
    `${module.name}\n${code}\n${message.replace(/[\w-]+(?=\.\w+\.ts)|\w+/g, (word) => (masked.has(word) ? '' : word))}`;
  const old = new Map<string, number>();
  for (const key of before.map(identity)) old.set(key, (old.get(key) ?? 0) + 1);
  return after.filter((each) => {
    const left = old.get(identity(each)) ?? 0;
    old.set(identity(each), left - 1);
    return left <= 0;
  });
}
