import { readdirSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { memoize } from 'lodash-es';
import type { Compiler, Entries } from './compiler.js';
import type { Overlay } from './job.js';

export function isInstalled(path: string): boolean {
  return path.includes('/node_modules/');
}

/** The disk as the compiler would see it after a change. Installed packages are read only once. */
export class OverlayFiles {
  overlay: Overlay = new Map();
  readonly host: Compiler['sys'] & { readDirectory: unknown };

  constructor(ts: Compiler, folder: string) {
    const { useCaseSensitiveFileNames } = ts.sys;
    const cached = <T>(read: (path: string) => T): ((path: string) => T) => {
      const once = memoize(read);
      return (path) => (isInstalled(path) ? once(path) : read(path));
    };
    const readFile = cached(ts.sys.readFile);
    const fileExists = cached(ts.sys.fileExists);
    const directoryExists = cached(ts.sys.directoryExists);
    const realpath = cached(ts.sys.realpath);
    this.host = {
      useCaseSensitiveFileNames,
      realpath,
      readFile: (file) =>
        this.overlay.has(file) ? this.overlay.get(file)?.replace(/^\uFEFF/, '') : readFile(file),
      fileExists: (file) => (this.overlay.has(file) ? this.overlay.get(file) !== null : fileExists(file)),
      directoryExists: (path) => directoryExists(path) || this.addedUnder(path).length > 0,
      readDirectory: (
        path: string,
        extensions: string[],
        excludes: string[],
        includes: string[],
        depth?: number,
      ) =>
        ts.matchFiles(
          path,
          extensions,
          excludes,
          includes,
          useCaseSensitiveFileNames,
          folder,
          depth,
          (inner) => this.entriesOf(inner),
          realpath,
        ),
    };
  }

  private entriesOf(folder: string): Entries {
    const files = new Set<string>();
    const directories = new Set<string>();
    const isFolder = (path: string): boolean =>
      statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
    for (const entry of isFolder(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
      const path = posix.join(folder, entry.name);
      if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path))) directories.add(entry.name);
      else if (this.overlay.get(path) !== null) files.add(entry.name);
    }
    for (const [name = '', ...deeper] of this.addedUnder(folder))
      (deeper.length > 0 ? directories : files).add(name);
    return { files: [...files], directories: [...directories] };
  }

  private addedUnder(folder: string): string[][] {
    const prefix = posix.join(folder, '/');
    return [...this.overlay]
      .filter(([file, text]) => text !== null && file.startsWith(prefix))
      .map(([file]) => file.slice(prefix.length).split('/'));
  }
}
