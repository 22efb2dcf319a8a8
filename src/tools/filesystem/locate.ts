import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { followLinks } from '../../config/follow-links.js';
import { pathInside } from '../../config/paths.js';
import { InputError } from '../../runtime/errors.js';

/** Folders of installed, built or private files, which no walk of the project enters. */
export const NOT_SEARCHED = new Set(['node_modules', 'dist', '.next', '.git', '.armature']);

export interface Located {
  absolute: string;
  /** From the project's root, with forward slashes and every link followed. */
  path: string;
}

/** Where a path really leads, provided that it is inside the project. It need not exist yet. */
export function locate(root: string, given: string): Located {
  const realRoot = realpathSync.native(root);
  const absolute = followLinks(resolve(root, given));
  const path = pathInside(realRoot, absolute);
  if (path === undefined) {
    throw new InputError(`${given} leads outside the project. Use a path inside ${root}.`);
  }
  if (/^\.(armature|git)(\/|$)/i.test(path)) {
    throw new InputError(`${path} is private state, not part of the project's source.`);
  }
  return { absolute, path: path || '.' };
}
