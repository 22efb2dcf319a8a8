import { posix } from 'node:path';
import type { Words } from './preview.js';

/** `maybe` when it turns on a word that is known only as the line runs. */
export type Match = 'yes' | 'maybe' | 'no';

export function wordsOf(command: string | undefined): string[] {
  return command?.trim().split(/\s+/) ?? [];
}

/** Some file systems ignore letter case. */
export function programName(word: string): string {
  return posix.basename(word).toLowerCase();
}

/** How a rule allows: the very words, from the first on. */
export function startsWith(words: Words, prefix: readonly string[]): boolean {
  return prefix.every((word, index) => words[index] === word);
}

/** How a rule restricts: the program from any folder, its options in any order, and other options in between. */
export function resembles([program, ...args]: Words, [named = '', ...wanted]: readonly string[]): Match {
  if (program === null) return 'maybe';
  if (program === undefined || programName(program) !== programName(named)) return 'no';
  if (startsWith(args, wanted)) return 'yes';
  const operands = hasOperands(
    args,
    wanted.filter((word) => !isOption(word)),
  );
  if (operands === 'no') return 'no';
  const given = new Set(args.flatMap(optionsIn));
  if (wanted.flatMap(optionsIn).every((option) => given.has(option))) return operands;
  return args.includes(null) ? 'maybe' : 'no';
}

function hasOperands(args: Words, wanted: readonly string[]): Match {
  let found = 0;
  let doubtful = false;
  for (const [index, word] of args.entries()) {
    if (found === wanted.length) break;
    if (word === wanted[found]) found++;
    else if (word === null) doubtful = true;
    // A word after an option may be its value. Any other is another subcommand or operand.
    else if (!isOption(word) && !isOption(args[index - 1])) break;
  }
  if (found === wanted.length) return 'yes';
  return doubtful ? 'maybe' : 'no';
}

function isOption(word: string | null | undefined): word is `-${string}` {
  return typeof word === 'string' && /^-./.test(word);
}

/** `-rf` is `r` and `f`; `--force=x` is `--force`. */
function optionsIn(word: string | null): string[] {
  if (!isOption(word)) return [];
  return word.startsWith('--') ? word.split('=', 1) : [...word.slice(1)];
}
