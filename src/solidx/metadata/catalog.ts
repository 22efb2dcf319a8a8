import { join } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { messageOf } from '../../runtime/errors.js';
import { DEEPEST_JSON, nestsTooDeep } from '../../runtime/json-depth.js';
import { readExact } from '../changeset/files.js';
import { metadataPath, moduleNames, type Project } from '../project.js';
import { isCodeWord } from './code-words.js';
import { CORE_MODULE, minimalCore } from './core.js';
import { looseKey } from './naming.js';
import { entries, type Field, isRecord, type Model, type ModuleDocument } from './types.js';

export interface Module {
  name: string;
  document: ModuleDocument;
  /** The file as it is on disk; null for a new module and for core. */
  text: string | null;
  /** Why the file cannot be edited. `document` is then as much as could be read. */
  unreadable?: string;
}

/** Every module of a project, in memory. */
export interface Catalog {
  modules: Module[];
  core: Module;
}

export interface PlacedModel {
  module: Module;
  model: Model;
}

export type ModelIndex = Map<string, PlacedModel>;

export function loadCatalog(project: Project): Catalog {
  const modules = moduleNames(project).map((name) =>
    readModule(name, join(project.root, metadataPath(project, name))),
  );
  const installed =
    project.core.dir &&
    readModule(CORE_MODULE, join(project.core.dir, 'src/seeders/seed-data/solid-core-metadata.json'));
  const document = installed && !installed.unreadable ? installed.document : minimalCore();
  return { modules, core: { name: CORE_MODULE, document, text: null } };
}

export function readModule(name: string, file: string): Module {
  let text: string | null = null;
  try {
    text = readExact(file) ?? '';
    return parseModule(name, text);
  } catch (error) {
    return { name, document: { moduleMetadata: { name } }, text, unreadable: messageOf(error) };
  }
}

export function parseModule(name: string, text: string): Module {
  const { value, fault } = parseJson(text.replace(/^\uFEFF/, ''));
  if (isRecord(value) && isRecord(value.moduleMetadata)) {
    return { name, document: value as ModuleDocument, text, unreadable: fault };
  }
  return {
    name,
    document: { moduleMetadata: { name } },
    text,
    unreadable: fault ?? 'it has no moduleMetadata',
  };
}

function parseJson(text: string): { value: unknown; fault?: string } {
  if (nestsTooDeep(text))
    return { value: undefined, fault: `it nests more than ${DEEPEST_JSON} levels deep` };
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { disallowComments: true });
    const [first] = errors;
    if (!first) return { value, fault: messageOf(error) };
    const lines = text.slice(0, first.offset).split('\n');
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    return { value, fault: `invalid JSON at ${place}: ${printParseErrorCode(first.error)}` };
  }
}

export function modelsOf(module: Module): Model[] {
  return entries(module.document.moduleMetadata.models);
}

/** By loose name. Where a name is used twice, the later module wins, as it does in SolidX. */
export function indexModels({ core, modules }: Catalog): ModelIndex {
  return new Map(
    [core, ...modules].flatMap((module) =>
      modelsOf(module).map((model) => [looseKey(model.singularName), { module, model }] as const),
    ),
  );
}

/** Finds a model by any spelling of its singular or plural name. `class` finds the `schoolClass` of `school`. */
export function findModel(models: ModelIndex, name: string): PlacedModel | undefined {
  const key = looseKey(name);
  const isQualified = isCodeWord(name);
  const isMeant = ({ module, model }: PlacedModel): boolean =>
    isQualified
      ? looseKey(model.singularName) === looseKey(module.name) + key
      : looseKey(model.pluralName ?? '') === key;
  return models.get(key) ?? [...models.values()].find(isMeant);
}

export function findNamed<T extends { name: string }>(list: T[] | undefined, name: string): T | undefined {
  const key = looseKey(name);
  const all = entries(list);
  return all.find((item) => item.name === name) ?? all.find((item) => looseKey(item.name) === key);
}

/** A model's own fields, after those that it inherits. */
export function allFields(models: ModelIndex, model: Model): Field[] {
  const parent = model.isChild ? models.get(looseKey(model.parentModelUserKey))?.model : undefined;
  return [...entries(parent?.fields), ...entries(model.fields)];
}
