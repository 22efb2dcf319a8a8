import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import type { FileChange } from '../changeset/types.js';
import { metadataPath, type Project } from '../project.js';
import { type Backend, scanBackend, scanExtensions, withoutComments } from './scan.js';

const NOT_SOURCE = ['**/node_modules', '**/dist', '**/*.{spec,test,d}.*'];
/** Half of a project's files, which hold no controller, provider or module. */
const DATA_CLASSES = /\.(entity|dto)\.ts$/;
const UI_PACKAGES = ['@solidxai/core-ui', '@solidstarters/solid-core-ui'];

/** An installed version does not change, and scanning it takes longer than planning a small change. */
const scannedCores = new Map<string, Backend>();

/** A project's code, as it would be after `pending`. Nothing is read until a rule asks for it. */
export class Sources {
  private readonly pending: Map<string, string | null>;
  private scannedBackend?: Backend;
  private scannedExtensions?: Set<string>;

  constructor(
    readonly project: Project,
    pending: FileChange[] = [],
    /** The files of the modules that are not where this core reads them. */
    private readonly misplaced = new Map<string, string>(),
  ) {
    this.pending = new Map(pending.map(({ path, after }) => [path, after]));
  }

  fileOf(module: string): string {
    return this.misplaced.get(module) ?? metadataPath(this.project, module);
  }

  folderOf(module: string): string {
    return posix.dirname(this.fileOf(module));
  }

  has(path: string): boolean {
    return this.pending.has(path)
      ? this.pending.get(path) !== null
      : existsSync(join(this.project.root, path));
  }

  /** The code in a file, without its comments. */
  read(path: string): string | undefined {
    if (!this.has(path)) return undefined;
    return withoutComments(this.pending.get(path) ?? readFileSync(join(this.project.root, path), 'utf8'));
  }

  get backend(): Backend {
    this.scannedBackend ??= scanBackend(this.readAll('solid-api/src', ['ts']));
    return this.scannedBackend;
  }

  /** The controllers and providers of the installed core; empty if there is none. */
  get core(): Backend {
    const { dir, importName, version } = this.project.core;
    const source = `solid-api/node_modules/${importName}/src`;
    const parts = dir ? ['controllers', 'services'] : [];
    const key = `${dir}@${version}`;
    const scanned =
      scannedCores.get(key) ??
      scanBackend(parts.flatMap((part) => this.readAll(`${source}/${part}`, ['ts'])));
    scannedCores.set(key, scanned);
    return scanned;
  }

  /** The names that the UI, or its installed core, registers components and functions under. */
  get extensions(): Set<string> {
    this.scannedExtensions ??= scanExtensions([
      ...this.readAll('solid-ui', ['ts', 'tsx', 'js', 'jsx']),
      ...UI_PACKAGES.map((name) => this.read(`solid-ui/node_modules/${name}/dist/helpers/registry.js`) ?? ''),
    ]);
    return this.scannedExtensions;
  }

  private readAll(folder: string, endings: string[]): string[] {
    const onDisk = globSync(
      endings.map((ending) => `**/*.${ending}`),
      { cwd: join(this.project.root, folder), ignore: NOT_SOURCE },
    ).map((path) => `${folder}/${path}`);
    const coming = [...this.pending.keys()].filter(
      (path) => path.startsWith(`${folder}/`) && endings.includes(posix.extname(path).slice(1)),
    );
    return [...new Set([...onDisk, ...coming])]
      .filter((path) => !DATA_CLASSES.test(path))
      .flatMap((path) => this.read(path) ?? []);
  }
}
