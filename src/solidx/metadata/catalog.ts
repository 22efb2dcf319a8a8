import { join } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { messageOf } from '../../runtime/errors.js';
import { DEEPEST_JSON } from '../../runtime/json-depth.js';
import { counted } from '../../runtime/text.js';
import { LARGEST_FILE_MB, readExact } from '../changeset/files.js';
import { metadataPath, moduleNames, type Project } from '../project.js';
import { isCodeWord } from './code-words.js';
import { CORE_MODULE, minimalCore } from './core.js';
import { copyJson } from './json.js';
import { measureJson } from './json-text.js';
import { looseKey } from './naming.js';
import { entries, type Field, isRecord, type Model, type ModuleDocument } from './types.js';

/** A module of 400 models holds about 200,000. */
const MOST_VALUES = 2_000_000;

export interface Module {
  name: string;
  document: ModuleDocument;
  /** The file as it is on disk; null for a new module and for core. */
  text: string | null;
  /** How many keys the text has, which is more than `document` has if one is repeated. */
  keys?: number;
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
  const size = measureJson(text);
  const excess = excessOf(size);
  const { value, fault } = excess ? { value: undefined, fault: excess } : parseFile(text);
  if (isRecord(value) && isRecord(value.moduleMetadata))
    return { name, document: value as ModuleDocument, text, keys: size.keys, unreadable: fault };
  return {
    name,
    document: { moduleMetadata: { name } },
    text,
    unreadable: fault ?? 'it has no moduleMetadata',
  };
}

/** The limit that a module's file is past, if any. */
export function excessOf({ depth, values }: ReturnType<typeof measureJson>, bytes = 0): string | undefined {
  if (depth > DEEPEST_JSON) return `it nests more than ${DEEPEST_JSON} levels deep`;
  if (values > MOST_VALUES) return `it holds over ${counted(MOST_VALUES, 'value')}; split it into modules`;
  return bytes > LARGEST_FILE_MB * 1e6
    ? `it is over ${LARGEST_FILE_MB} MB; split it into modules`
    : undefined;
}

function parseFile(file: string): { value: unknown; fault?: string } {
  const text = file.replace(/^\uFEFF/, '');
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

/** The same modules, with documents of their own. */
export function copyCatalog({ modules, core }: Catalog): Catalog {
  return { core, modules: modules.map((module) => ({ ...module, document: copyJson(module.document) })) };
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
