import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { InputError } from '../../runtime/errors.js';
import { RESULT_LIMIT } from '../../runtime/long-output.js';
import type { Located } from './locate.js';

export const FILE_LIMIT = 8 * 1024 * 1024;
const PAGE = RESULT_LIMIT - 1000;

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

export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}
