import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import semver from 'semver';
import { readBytes } from '../config/read-bytes.js';
import { InputError, messageOf } from '../runtime/errors.js';

const CORE_PACKAGES = ['@solidxai/core', '@solidstarters/solid-core'];
const EARLIER_CORE_NAME = '@solidstarters/solid-core';
const LAST_CORE_WITH_METADATA_FOLDER = '0.1.10-beta.25';

export interface Project {
  root: string;
  apiDir: string;
  core: {
    /** The name that the project's code imports, which may be an alias. */
    importName: string;
    /** True for the platform as published under its earlier name, whose versions are 1.x. */
    earlierName: boolean;
    version: string | undefined;
    /** Where it is installed, if it is. */
    dir: string | undefined;
  };
  /** Which of the two places for metadata files this core reads; it silently ignores the other. */
  metadataLayout: 'src' | 'module-metadata';
}

interface Manifest {
  name?: string;
  version?: string;
  dependencies?: Record<string, string>;
}

/** The project that SOLIDX_PROJECT_ROOT names, or else the one around `folder`. */
export function findProject(folder: string, env: NodeJS.ProcessEnv = process.env): Project | undefined {
  if (env.SOLIDX_PROJECT_ROOT) {
    const named = projectAt(resolve(folder, env.SOLIDX_PROJECT_ROOT));
    if (named) return named;
    throw new InputError(
      `SOLIDX_PROJECT_ROOT is ${env.SOLIDX_PROJECT_ROOT}, which has no solid-api/package.json. Point it at the folder that holds solid-api, or unset it.`,
    );
  }
  for (let dir = resolve(folder); ; dir = dirname(dir)) {
    const project = projectAt(dir);
    if (project || dir === dirname(dir)) return project;
  }
}

export function requireProject(folder: string, env: NodeJS.ProcessEnv = process.env): Project {
  const project = findProject(folder, env);
  if (project) return project;
  throw new InputError(
    `There is no SolidX project in or above ${folder}. Change into one, set SOLIDX_PROJECT_ROOT, or make one with "armature new DIR".`,
  );
}

export function projectAt(root: string): Project | undefined {
  const apiDir = join(root, 'solid-api');
  const manifest = readManifest(apiDir);
  if (!manifest) return undefined;
  const core = describeCore(apiDir, manifest);
  return { root, apiDir, core, metadataLayout: layoutFor(core, apiDir) };
}

/** The module's metadata file, relative to the project's root. */
export function metadataPath(project: Project, module: string): string {
  const folder = project.metadataLayout === 'src' ? `src/${module}/metadata` : `module-metadata/${module}`;
  return `solid-api/${folder}/${module}-metadata.json`;
}

export function moduleNames(project: Project): string[] {
  const folder = join(project.apiDir, project.metadataLayout);
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => existsSync(join(project.root, metadataPath(project, name))))
    .sort();
}

function describeCore(apiDir: string, manifest: Manifest): Project['core'] {
  const importName = CORE_PACKAGES.find((name) => manifest.dependencies?.[name]) ?? '@solidxai/core';
  const dir = join(apiDir, 'node_modules', importName);
  const installed = readManifest(dir);
  const declared = manifest.dependencies?.[importName] ?? '';
  const range = declared.replace(/^npm:.+@/, '');
  const lowestDeclared = /\d/.test(range) && semver.validRange(range) ? semver.minVersion(range) : null;
  return {
    importName,
    earlierName: (installed?.name ?? `${importName} ${declared}`).includes(EARLIER_CORE_NAME),
    version: installed?.version ?? lowestDeclared?.version,
    dir: installed && dir,
  };
}

function layoutFor(core: Project['core'], apiDir: string): Project['metadataLayout'] {
  if (core.earlierName) return 'module-metadata';
  if (core.version && semver.valid(core.version)) {
    return semver.gt(core.version, LAST_CORE_WITH_METADATA_FOLDER) ? 'src' : 'module-metadata';
  }
  // A tag or a link names no version, so the files already there are the best evidence.
  return existsSync(join(apiDir, 'module-metadata')) ? 'module-metadata' : 'src';
}

function readManifest(dir: string): Manifest | undefined {
  const file = join(dir, 'package.json');
  if (!existsSync(file)) return undefined;
  try {
    return JSON.parse(new TextDecoder().decode(readBytes(file, 1, 'Restore it.'))) as Manifest;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file} is not valid JSON (${messageOf(error)}). Mend it and try again.`);
  }
}
