import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../runtime/errors.js';

/** Where an absolute path really leads. It need not exist yet, but it must be possible to make it. */
export function followLinks(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  if (path === dirname(path)) throw new InputError(`There is no drive ${path}.`);
  const folder = followLinks(dirname(path));
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    throw new InputError(`${folder} is a file, so ${basename(path)} cannot be inside it.`);
  }
  if (lstatSync(path, { throwIfNoEntry: false })) {
    throw new InputError(`${path} is a link that leads nowhere. Mend or remove the link.`);
  }
  return join(folder, basename(path));
}
