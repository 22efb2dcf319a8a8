import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { convertPathToPattern, glob, isDynamicPattern } from 'tinyglobby';
import { pathInside } from '../../config/paths.js';
import { holdsSecrets } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { type Located, locate, NOT_SEARCHED } from '../filesystem/locate.js';
import type { FileCopy } from './interpreter.js';
import { FILES_LIMIT, MIB } from './limits.js';

export interface Input extends Located {
  /** Its path in the sandbox: as it was asked for, even if that is a link. */
  name: string;
}

/** The project's files that these paths, folders or glob patterns name. */
export async function findInputs(root: string, given: readonly string[]): Promise<Input[]> {
  const named = await Promise.all(given.map((entry) => namesFor(root, entry.replaceAll('\\', '/'))));
  const names = [...new Set(named.flat())];
  if (names.length > FILES_LIMIT.count) {
    throw new InputError(`That is ${counted(names.length, 'file')}. Name at most ${FILES_LIMIT.count}.`);
  }
  return checked(root, names);
}

/** Checked afresh, since the project may have changed while an approval waited. */
export function readInputs(root: string, names: readonly string[]): Promise<FileCopy[]> {
  return Promise.all(
    checked(root, names).map(async ({ name, absolute }) => ({ path: name, bytes: await readFile(absolute) })),
  );
}

async function namesFor(root: string, entry: string): Promise<string[]> {
  const { absolute, path } = locate(root, entry);
  const found = statSync(absolute, { throwIfNoEntry: false });
  if (found && !found.isDirectory()) {
    return [pathInside(root, resolve(root, entry)) ?? path];
  }
  const matches =
    found || isDynamicPattern(path)
      ? await glob(found ? `${convertPathToPattern(path)}/**` : path, {
          cwd: root,
          followSymbolicLinks: false,
          ignore: [...NOT_SEARCHED].map((name) => `**/${name}/**`),
        })
      : [];
  const names = matches.filter((name) => !holdsSecrets(name)).sort();
  if (names.length > 0) return names;
  throw new InputError(`No file matches ${entry}. Give a path, a folder or a glob pattern, from ${root}.`);
}

function checked(root: string, names: readonly string[]): Input[] {
  let bytes = 0;
  return names.map((name) => {
    const file = locate(root, name);
    if (holdsSecrets(name) || holdsSecrets(file.path))
      throw new InputError(`${name} holds secrets, so it is never copied in. Leave it out.`);
    const found = statSync(file.absolute, { throwIfNoEntry: false });
    if (!found?.isFile()) throw new InputError(`${name} is not a file.`);
    bytes += found.size;
    if (bytes > FILES_LIMIT.bytes)
      throw new InputError(`With ${name}, the files come to over ${FILES_LIMIT.bytes / MIB} MiB. Name less.`);
    return { ...file, name };
  });
}
