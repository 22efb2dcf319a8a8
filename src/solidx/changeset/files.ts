import { isUtf8 } from 'node:buffer';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { followLinks } from '../../config/follow-links.js';
import { pathInside } from '../../config/paths.js';
import { readBytes } from '../../config/read-bytes.js';
import { InputError } from '../../runtime/errors.js';
import { someOf } from '../faults.js';

export const LARGEST_FILE_MB = 64;

/** A file's exact text, BOM included, or null if there is none. */
export function readExact(file: string): string | null {
  if (!existsSync(file)) return null;
  const bytes = readBytes(file, LARGEST_FILE_MB, 'Split it into smaller ones.');
  if (isUtf8(bytes)) return bytes.toString();
  throw new InputError(`${file} is not UTF-8 text, so editing it would damage it. Save it as UTF-8 first.`);
}

/** Where a path leads once links are followed; refused unless that is inside `root`. */
export function realPathInside(root: string, path: string): string {
  const file = followLinks(resolve(root, path));
  if (!pathInside(realpathSync.native(root), file)) {
    throw new InputError(`${path} leads outside the project (to ${file}). Armature writes only inside it.`);
  }
  return file;
}

export function staleError(paths: string[]): InputError {
  return new InputError(
    `${someOf(paths)} changed since the preview, so nothing was written. Preview the change again.`,
  );
}

export function stagingPath(file: string): string {
  return `${file}.armature-tmp`;
}

type Contents = { file: string; text: string | null }[];

/** Writes each file beside its place. All that can fail for want of room or rights fails here. */
export function stageFiles(contents: Contents): void {
  for (const { file, text } of contents) {
    if (text === null) continue;
    mkdirSync(dirname(file), { recursive: true });
    rmSync(stagingPath(file), { force: true });
    const mode = statSync(file, { throwIfNoEntry: false })?.mode;
    writeFileSync(stagingPath(file), text, { flag: 'wx', mode });
    if (mode !== undefined) chmodSync(stagingPath(file), mode);
  }
}

/** Moves the staged files into place, so that a watching dev server sees the change at once. */
export function placeFiles(contents: Contents): void {
  for (const { file, text } of contents) {
    if (text === null) rmSync(file, { force: true });
    else renameSync(stagingPath(file), file);
  }
}

/** The folders that writing these files would make, deepest first. */
export function missingFolders(files: string[]): string[] {
  const missing = new Set<string>();
  for (const file of files) {
    for (let folder = dirname(file); !missing.has(folder) && !existsSync(folder); folder = dirname(folder)) {
      missing.add(folder);
    }
  }
  return [...missing].sort((a, b) => b.length - a.length);
}
