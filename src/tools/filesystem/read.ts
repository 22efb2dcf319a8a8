import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { holdsSecrets } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import { RESULT_LIMIT } from '../../runtime/long-output.js';
import type { Located } from './locate.js';

export const FILE_LIMIT = 8 * 1024 * 1024;
const PAGE = RESULT_LIMIT - 1000;
const MAX_MATCHES = 80;
const MATCH_WIDTH = 160;
export const NOT_SEARCHED = new Set(['node_modules', 'dist', '.git', '.armature']);

/** The file's text with its BOM and line ends as they are, or null if there is no such file. */
export async function readText({ absolute, path }: Located): Promise<string | null> {
  const found = statSync(absolute, { throwIfNoEntry: false });
  if (!found) return null;
  if (!found.isFile()) throw new InputError(`${path} is not a file.`);
  if (found.size > FILE_LIMIT)
    throw new InputError(`${path} is over ${FILE_LIMIT} bytes. Use bash for a part of it.`);
  const bytes = await readFile(absolute);
  if (!isText(bytes)) throw new InputError(`${path} is not UTF-8 text.`);
  return bytes.toString();
}

/** A folder's entries, or as much of a file from `fromLine` on as fits one result. */
export async function readPath(target: Located, fromLine = 1): Promise<string> {
  if (statSync(target.absolute, { throwIfNoEntry: false })?.isDirectory()) {
    const entries = await readdir(target.absolute, { withFileTypes: true });
    return (
      entries
        .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
        .sort()
        .join('\n') || '(empty)'
    );
  }
  const text = await readText(target);
  if (text === null)
    throw new InputError(`There is no ${target.path}. Read its folder, or search, to find the name.`);
  return pageOf(target.path, text, fromLine);
}

export function pageOf(path: string, text: string, fromLine = 1): string {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  if (fromLine > lines.length) throw new InputError(`${path} has only ${lines.length} lines.`);

  let end = fromLine;
  for (let size = lines[end - 1]?.length ?? 0; end < lines.length; end++) {
    size += (lines[end]?.length ?? 0) + 1;
    if (size > PAGE) break;
  }
  const page = lines.slice(fromLine - 1, end).join('\n');
  return end === lines.length
    ? page
    : `${page}\n[Lines ${fromLine} to ${end} of ${lines.length}. Go on with line: ${end + 1}.]`;
}

export interface SearchOptions {
  signal: AbortSignal;
  /** Applied before a line is cut, since an excerpt of a secret could not be recognised. */
  mask(text: string): string;
  mayRead(path: string): boolean;
}

/** Finds plain text, in any letter case, in the names and lines of the files under `target`. */
export async function search(target: Located, text: string, options: SearchOptions): Promise<string> {
  const { signal, mask, mayRead } = options;
  const wanted = text.toLowerCase();
  const matches: string[] = [];
  for await (const file of filesUnder(target)) {
    signal.throwIfAborted();
    if (!mayRead(file.path)) continue;
    if (file.path.toLowerCase().includes(wanted)) matches.push(file.path);
    if (holdsSecrets(file.path) || (await stat(file.absolute)).size > FILE_LIMIT) continue;
    const bytes = await readFile(file.absolute);
    const content = isText(bytes) ? bytes.toString() : '';
    const lines = content.toLowerCase().includes(wanted) ? mask(content).split('\n') : [];
    for (const [index, line] of lines.entries()) {
      const column = line.toLowerCase().indexOf(wanted);
      if (column < 0) continue;
      const start = Math.max(0, column - MATCH_WIDTH / 2);
      if (
        matches.push(`${file.path}:${index + 1}: ${line.slice(start, start + MATCH_WIDTH).trim()}`) >
        MAX_MATCHES
      )
        break;
    }
    if (matches.length > MAX_MATCHES) {
      return [...matches.slice(0, MAX_MATCHES), '[There are more. Narrow the path or the text.]'].join('\n');
    }
  }
  return matches.join('\n') || `Nothing in ${target.path} contains "${text}".`;
}

/** Links are not followed, so the walk cannot leave the project. */
async function* filesUnder(target: Located): AsyncGenerator<Located> {
  const found = statSync(target.absolute, { throwIfNoEntry: false });
  if (!found) throw new InputError(`There is no ${target.path}.`);
  if (found.isFile()) yield target;
  if (!found.isDirectory()) return;
  for (const entry of await readdir(target.absolute, { withFileTypes: true })) {
    const inner = { absolute: join(target.absolute, entry.name), path: posix.join(target.path, entry.name) };
    if (entry.isFile()) yield inner;
    if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) yield* filesUnder(inner);
  }
}

function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}
