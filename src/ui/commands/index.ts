import * as all from './all.js';
import type { Command } from './command.js';

const USUAL = ['help', 'up', 'down', 'check', 'diff', 'schema', 'undo', 'mode', 'model', 'cost'];

/** In the order of /help and of completion: the usual ones, then the rest by name. */
export const COMMANDS: readonly Command[] = Object.values(all).sort(
  (a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1),
);

function rank({ name }: Command): number {
  return USUAL.includes(name) ? USUAL.indexOf(name) : USUAL.length;
}
