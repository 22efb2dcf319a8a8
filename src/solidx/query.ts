import { InputError } from '../runtime/errors.js';
import { choices } from './faults.js';
import {
  type Catalog,
  findModel,
  findNamed,
  indexModels,
  loadCatalog,
  type Module,
  modelsOf,
  type PlacedModel,
} from './metadata/catalog.js';
import { looseKey } from './metadata/naming.js';
import { permissionPrefix } from './metadata/permissions.js';
import { entries, isRecord } from './metadata/types.js';
import { outlineCatalog } from './outline.js';
import type { Project } from './project.js';
import type { MetadataQuery } from './query-schema.js';
import { describeModel, describeUses } from './uses.js';

const PAGE_CHARACTERS = 12_000;

/** Answers from the metadata files, a bounded page at a time. */
export function queryMetadata(project: Project, query: MetadataQuery): string {
  const text = answer(project, query);
  const pages = Math.ceil(text.length / PAGE_CHARACTERS);
  const page = query.page ?? 1;
  if (!Number.isInteger(page) || page < 1 || page > pages)
    throw new InputError(`Give a page from 1 to ${pages}.`);
  if (pages === 1) return text;
  const part = text.slice((page - 1) * PAGE_CHARACTERS, page * PAGE_CHARACTERS);
  return `${part}\n[Page ${page} of ${pages}. Ask for another page, or narrow by model or name.]`;
}

function answer(project: Project, query: MetadataQuery): string {
  const catalog = loadCatalog(project);
  if (query.usesOf) return describeUses(project, catalog, query.usesOf, query.model);
  const modules = query.module ? [requireModule(catalog, query.module)] : catalog.modules;
  const placed = query.model ? requireModel(catalog, query.model) : undefined;
  if (query.section || query.name) return listEntries(placed ? [placed.module] : modules, placed, query);
  if (placed) {
    const { singularName, fields, ...settings } = placed.model;
    const heading = `model ${singularName} of module ${placed.module.name} ${compact(settings)}`;
    return `${heading}\n${describeModel(project, catalog, placed.model)}`;
  }
  return outlineCatalog({ modules }) || 'The project has no modules yet.';
}

function requireModule({ modules, core }: Catalog, name: string): Module {
  const all = [...modules, core];
  const module = findNamed(all, name);
  if (module) return module;
  throw new InputError(
    `There is no module "${name}". ${choices(
      name,
      all.map((each) => each.name),
    )}`,
  );
}

function requireModel(catalog: Catalog, name: string): PlacedModel {
  const placed = findModel(indexModels(catalog), name);
  if (placed) return placed;
  const known = catalog.modules.flatMap(modelsOf).map((model) => model.singularName);
  throw new InputError(`There is no model "${name}". ${choices(name, known)}`);
}

function listEntries(modules: Module[], placed: PlacedModel | undefined, query: MetadataQuery): string {
  const models = placed ? [placed.model] : modules.flatMap(modelsOf);
  const sections = new Map<string, unknown[]>([
    ['models', models],
    [
      'fields',
      models.flatMap((model) =>
        entries(model.fields).map((field) => ({ model: model.singularName, ...field })),
      ),
    ],
  ]);
  const marks = placed && marksOf(placed.model.singularName);
  for (const [key, value] of modules.flatMap((module) => Object.entries(module.document))) {
    if (key === 'moduleMetadata') continue;
    const items = [value].flat().filter((item) => !marks || mentions(item, marks));
    sections.set(key, [...(sections.get(key) ?? []), ...items]);
  }

  const { section, name } = query;
  const keys = [...sections.keys()].filter((key) => !section || looseKey(key) === looseKey(section));
  if (section && keys.length === 0) {
    throw new InputError(`There is no section "${section}". ${choices(section, [...sections.keys()])}`);
  }
  const found = keys
    .flatMap((key) => sections.get(key) ?? [])
    .filter(
      (item) =>
        !name || looseKey(isRecord(item) ? (item.name ?? item.singularName) : item) === looseKey(name),
    );
  return found.map(compact).join('\n') || 'Nothing matches.';
}

function marksOf(model: string): string[] {
  return [`"${model}"`, `"${model}-`, `"${permissionPrefix(model)}`];
}

function mentions(item: unknown, marks: string[]): boolean {
  const text = JSON.stringify(item);
  return marks.some((mark) => text.includes(mark));
}

/** JSON without the many empty keys that the admin UI writes, or the passwords of seeded users. */
function compact(item: unknown): string {
  return JSON.stringify(item, (key, value: unknown) => {
    if (key && (value === null || value === '')) return undefined;
    return key === 'password' ? '(hidden)' : value;
  });
}
