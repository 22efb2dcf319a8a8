import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { slashed } from '../../config/paths.js';
import { InputError } from '../../runtime/errors.js';
import { type Catalog, loadCatalog, type Module, readModule } from '../metadata/catalog.js';
import { CORE_MODULE, minimalCore } from '../metadata/core.js';
import { findProject, metadataPath, type Project, requireProject } from '../project.js';
import { text } from './issue.js';
import { Sources } from './sources.js';

/** A metadata file that this core does not read. */
export interface Stray {
  module: string;
  file: string;
  /** The module also has a file that is read. */
  isCopy: boolean;
}

/** What a path stands for. */
export interface Target {
  /** The folder that files are named from. */
  root: string;
  catalog: Catalog;
  /** Those to report on. */
  modules: Module[];
  strays: Stray[];
  sources?: Sources;
  fileOf(module: Module): string;
}

/** With no path, the whole project around `folder`. */
export function openTarget(folder: string, given?: string, env: NodeJS.ProcessEnv = {}): Target {
  if (given === undefined) return openProject(requireProject(folder, env));
  const path = resolve(folder, given);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() && !stats?.isDirectory())
    throw new InputError(
      `There is no file or folder ${path}. Give a project, a module's folder or a metadata file.`,
    );
  const project = findProject(stats.isFile() ? dirname(path) : path, {});
  if (!project) return openFile(stats.isFile() ? path : metadataFileIn(path));

  const target = openProject(project);
  const inner = slashed(relative(project.root, path));
  const named = /^solid-(?:api\/(?:src|module-metadata)|ui\/src)\/([^/]+)/.exec(inner)?.[1];
  const modules = target.modules.filter(({ name }) => name === named);
  if (stats.isFile() && !modules.some((module) => target.fileOf(module) === inner)) return openFile(path);
  if (modules.length === 0) return target;
  return { ...target, modules, strays: target.strays.filter(({ module }) => module === named) };
}

function openProject(project: Project): Target {
  const catalog = loadCatalog(project);
  const strays = findStrays(project, catalog);
  const misplaced = new Map(strays.filter(({ isCopy }) => !isCopy).map(({ module, file }) => [module, file]));
  for (const [name, file] of misplaced) catalog.modules.push(readModule(name, join(project.root, file)));
  const sources = new Sources(project, [], misplaced);
  const fileOf = ({ name }: Module): string => sources.fileOf(name);
  return { root: project.root, catalog, modules: catalog.modules, strays, sources, fileOf };
}

/** Files in the other version's place, or under a name that differs from their folder's. */
function findStrays(project: Project, catalog: Catalog): Stray[] {
  const found = new Set(catalog.modules.map(({ name }) => name));
  const strays: Stray[] = [];
  for (const metadataLayout of ['src', 'module-metadata'] as const) {
    for (const module of namesIn(join(project.apiDir, metadataLayout))) {
      const folder = dirname(metadataPath({ ...project, metadataLayout }, module));
      for (const name of namesIn(join(project.root, folder)).filter(isMetadataName)) {
        const file = `${folder}/${name}`;
        if (file === metadataPath(project, module)) continue;
        strays.push({ module, file, isCopy: found.has(module) });
        found.add(module);
      }
    }
  }
  return strays;
}

function openFile(path: string): Target {
  const module = readModule('', path);
  module.name = text(module.document.moduleMetadata.name);
  const core =
    module.name === CORE_MODULE ? module : { name: CORE_MODULE, document: minimalCore(), text: null };
  const modules = [module];
  return {
    root: dirname(path),
    catalog: { modules, core },
    modules,
    strays: [],
    fileOf: () => basename(path),
  };
}

function metadataFileIn(folder: string): string {
  const files = [folder, join(folder, 'metadata')].flatMap((each) =>
    namesIn(each)
      .filter(isMetadataName)
      .map((name) => join(each, name)),
  );
  if (files.length === 1 && files[0]) return files[0];
  const held = files.length === 0 ? 'no file named *-metadata.json' : 'several metadata files';
  throw new InputError(`${folder} is in no SolidX project, and holds ${held}. Give a project, or one file.`);
}

function isMetadataName(name: string): boolean {
  return name.endsWith('-metadata.json');
}

function namesIn(folder: string): string[] {
  return existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder).sort() : [];
}
