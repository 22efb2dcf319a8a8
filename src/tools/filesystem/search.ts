import { readdirSync, readFileSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { escapeRegExp } from 'lodash-es';
import { holdsSecrets } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { type Located, NOT_SEARCHED } from './locate.js';
import { FILE_LIMIT, isText } from './read.js';

const MOST_MATCHES = 80;
const MATCH_WIDTH = 160;
/** Reading in this thread is several times faster than in Node's pool, so it pauses for the keyboard instead. */
const MS_BETWEEN_PAUSES = 8;

export interface SearchOptions {
  signal: AbortSignal;
  /** Applied before a line is cut, since an excerpt of a secret could not be recognised. */
  mask(text: string): string;
  mayRead(path: string): boolean;
}

type OnUnreadable = (path: string) => void;

/** Finds plain text, in any letter case, in the names and lines of the files under `target`. */
export async function search(target: Located, text: string, options: SearchOptions): Promise<string> {
  const { signal, mask, mayRead } = options;
  const wanted = new RegExp(escapeRegExp(text), 'i');
  const matches: string[] = [];
  const unreadable: string[] = [];
  const skip: OnUnreadable = (path) => mayRead(path) && unreadable.push(path);
  let paused = performance.now();
  for (const file of filesIn(target, skip)) {
    if (performance.now() - paused > MS_BETWEEN_PAUSES) {
      await breathe(undefined, { signal });
      paused = performance.now();
    }
    if (!mayRead(file.path)) continue;
    if (wanted.test(file.path)) matches.push(file.path);
    const bytes = bytesOf(file, skip);
    const content = bytes && isText(bytes) ? bytes.toString() : '';
    if (wanted.test(content)) matches.push(...linesWith(wanted, file.path, mask(content)));
    if (matches.length > MOST_MATCHES) {
      return [...matches.slice(0, MOST_MATCHES), '[There are more. Narrow the path or the text.]'].join('\n');
    }
  }
  const found = matches.join('\n') || `Nothing in ${target.path} contains "${text}".`;
  if (unreadable.length === 0) return found;
  return `${found}\n[${counted(unreadable.length, 'path')} could not be read, such as ${unreadable[0]}.]`;
}

function linesWith(wanted: RegExp, path: string, content: string): string[] {
  const found: string[] = [];
  for (const [index, line] of content.split('\n').entries()) {
    const column = line.search(wanted);
    if (column < 0) continue;
    const start = Math.max(0, column - MATCH_WIDTH / 2);
    found.push(`${path}:${index + 1}: ${line.slice(start, start + MATCH_WIDTH).trim()}`);
    if (found.length > MOST_MATCHES) break;
  }
  return found;
}

function bytesOf({ absolute, path }: Located, skip: OnUnreadable): Buffer | undefined {
  try {
    return holdsSecrets(path) || statSync(absolute).size > FILE_LIMIT ? undefined : readFileSync(absolute);
  } catch {
    skip(path);
    return undefined;
  }
}

function filesIn(target: Located, skip: OnUnreadable): Iterable<Located> {
  const found = statSync(target.absolute, { throwIfNoEntry: false });
  if (!found) throw new InputError(`There is no ${target.path}.`);
  if (found.isDirectory()) return filesUnder(target, skip);
  return found.isFile() ? [target] : [];
}

/** Links are not followed, so the walk cannot leave the project. */
function* filesUnder({ absolute, path }: Located, skip: OnUnreadable): Generator<Located> {
  try {
    for (const entry of readdirSync(absolute, { withFileTypes: true })) {
      const { name } = entry;
      const inner = { absolute: absolute + sep + name, path: path === '.' ? name : `${path}/${name}` };
      if (entry.isFile()) yield inner;
      if (entry.isDirectory() && !NOT_SEARCHED.has(name)) yield* filesUnder(inner, skip);
    }
  } catch {
    skip(path);
  }
}
