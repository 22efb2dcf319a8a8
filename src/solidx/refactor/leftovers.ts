import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Build } from '../build/index.js';
import type { FileChange } from '../changeset/types.js';
import { RETIRED } from '../codegen/job.js';
import { someOf } from '../faults.js';
import { groupBy } from '../group-by.js';
import { type Catalog, modelsOf } from '../metadata/catalog.js';
import { kebabCase, propertyNames } from '../metadata/naming.js';
import { entries, type Field, type Model } from '../metadata/types.js';
import type { Project } from '../project.js';
import { classesOf } from './code.js';

const GENERATED = /\.(entity|dto)\.ts$/;

/** A name that is going away. A field's counts only in files that also name its model. */
interface OldName {
  label: string;
  words: string[];
  model?: string;
}

/** What a refactor leaves for a person to do in the code, and what it kept for them. */
export function codeNotes(project: Project, before: Catalog, build: Build, files: FileChange[]): string[] {
  const kept = files.filter(({ path }) => path.startsWith(`solid-api/${RETIRED}/`));
  return [
    ...kept.map(({ path }) => `The hand-written code of a removed file is kept in ${path}.`),
    ...leftoverMentions(project, oldNames(before, build), files),
  ];
}

/** The old and the new name of each model and field that is renamed. */
export function renamedNames({ origins }: Build): string[] {
  const nameOf = (part: Model | Field): string => String(part.singularName ?? part.name);
  return [...origins].flatMap(([part, old]) =>
    nameOf(part) === nameOf(old) ? [] : [nameOf(old), nameOf(part)],
  );
}

function oldNames(before: Catalog, { catalog, origins, hints, refactors }: Build): OldName[] {
  if (refactors.length + hints.size === 0) return [];
  const parts = catalog.modules.flatMap(modelsOf).flatMap((model) => [model, ...entries(model.fields)]);
  const successors = new Map(parts.map((part) => [origins.get(part), part]));
  return before.modules.flatMap(modelsOf).flatMap((old) => {
    const name = old.singularName;
    const successor = successors.get(old) as Model | undefined;
    const model = successor?.singularName;
    const inUse = new Set(entries(successor?.fields).map((field) => field.name));
    const fields = entries(model ? old.fields : []).flatMap((field): OldName[] => {
      const next = successors.get(field) as Field | undefined;
      const label = `${name}.${field.name}`;
      const values = ((next && hints.get(next)?.renamed) ?? []).map(([value]) => ({
        label: `the value "${value}" of ${label}`,
        words: [value],
        model,
      }));
      return inUse.has(field.name) ? values : [{ label, words: propertyNames(field), model }, ...values];
    });
    return model === name
      ? fields
      : [{ label: `the model ${name}`, words: [name, kebabCase(name), ...classesOf(name)] }, ...fields];
  });
}

/** Where the old names would still be found once `files` are written, as notes for whoever must mend them. */
function leftoverMentions({ root }: Project, names: OldName[], files: FileChange[]): string[] {
  if (names.length === 0) return [];
  const written = new Map(files.map(({ path, after }) => [path, after]));
  const patterns = ['solid-{api,ui}/{src,test,app,module-metadata}/**/*.{ts,tsx,js,jsx,html,hbs,sql}'];
  const paths = new Set([...globSync(patterns, { cwd: root }), ...written.keys()]);
  const byWord = groupBy(
    names.flatMap((name) => name.words.map((word) => ({ name, word }))),
    ({ word }) => word,
  );
  const places = new Map(names.map((name) => [name, new Set<string>()]));
  for (const path of [...paths].sort()) {
    if (/\.(json|txt)$|\/migrations\//.test(path)) continue;
    const code = written.has(path) ? (written.get(path) ?? '') : readFileSync(join(root, path), 'utf8');
    const used = new Set(wordsIn(code).flatMap((word) => byWord.get(word) ?? []));
    const concerned = new Set([...used].filter(({ name }) => concerns(name, path, code)));
    if (concerned.size === 0) continue;
    for (const [index, line] of code.split('\n').entries()) {
      // A column keeps its name, and the decorators of a regenerated class are already right.
      if (GENERATED.test(path) && /^\s*@(?!Index|Unique|Check)/.test(line)) continue;
      for (const use of wordsIn(line).flatMap((word) => byWord.get(word) ?? []))
        if (concerned.has(use)) places.get(use.name)?.add(`${path}:${index + 1}`);
    }
  }
  return [...places].flatMap(([{ label }, found]) =>
    found.size > 0 ? [`Hand-written code still uses ${label}; mend it: ${someOf([...found])}.`] : [],
  );
}

/** Each word once, and each run of words that hyphens join. */
function wordsIn(code: string): string[] {
  const runs = new Set(code.match(/\w+(?:-\w+)*/g));
  return [...runs].flatMap((run) => (run.includes('-') ? [run, ...run.split('-')] : run));
}

function concerns({ model }: OldName, path: string, code: string): boolean {
  const isGenerated = GENERATED.test(path);
  if (!model) return !isGenerated;
  if (isGenerated) return new RegExp(`/((create|update)-)?${kebabCase(model)}\\.`).test(path);
  return (
    !path.endsWith('.ts') || `${path}${code}`.replaceAll('-', '').toLowerCase().includes(model.toLowerCase())
  );
}
