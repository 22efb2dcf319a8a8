import { homedir } from 'node:os';
import { sep } from 'node:path';
import { oneLine } from '../../runtime/text.js';

/** A path to show, with ~ for the home folder. */
export function shortPath(path: string): string {
  return oneLine((path + sep).startsWith(homedir() + sep) ? path.replace(homedir(), '~') : path);
}
