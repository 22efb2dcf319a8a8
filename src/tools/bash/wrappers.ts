import { programName } from '../../runtime/command-match.js';
import type { Words } from '../../runtime/preview.js';

/** The words of another command, or a line for a shell. */
export type Launch = Words | string;

export const UNKNOWN: Words = [null];

interface Wrapper {
  /** The letters of the options that take a value. */
  valued?: string;
  /** How many words of its own stand before the command. */
  operands?: number;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    busybox: {},
    chroot: { operands: 1 },
    command: {},
    doas: { valued: 'aCu' },
    env: { valued: 'aCPu' },
    exec: { valued: 'a' },
    flock: { valued: 'Ew', operands: 1 },
    ionice: { valued: 'cn' },
    nice: { valued: 'n' },
    nohup: {},
    npx: { valued: 'pw' },
    setsid: {},
    stdbuf: { valued: 'eio' },
    strace: { valued: 'eEopsu' },
    sudo: { valued: 'CDghpRrTtUu' },
    taskset: { operands: 1 },
    time: { valued: 'fo' },
    timeout: { valued: 'ks', operands: 1 },
    watch: { valued: 'n' },
    xargs: { valued: 'adEILnPs' },
  }),
);
const SHELLS = new Set(['ash', 'bash', 'dash', 'fish', 'ksh', 'sh', 'su', 'zsh']);
const MOST_READINGS = 8;
const FIND_ACTION = /^-(exec|ok)(dir)?$/;
/** By program, the options whose value is a whole command line. */
const LINE_OPTIONS = new Map([
  ['env', /^(-[i0v]*S|--split-string)/],
  ['flock', /^(-c|--command)$/],
  ['npx', /^(-c$|--call)/],
]);

/** What a command starts in its turn. */
export function launchedBy([first, ...args]: Words): Launch[] {
  const program = programName(first ?? '');
  if (SHELLS.has(program)) return shellLines(args);
  if (program === 'eval') return [lineOf(args[0] === '--' ? args.slice(1) : args)];
  if (program === 'trap') return [lineOf(args.filter((word) => !word?.startsWith('-')).slice(0, 1))];
  if (program === 'source' || first === '.' || program === 'alias') return [UNKNOWN];
  if (program === 'find') return findActions(args);
  if (program === 'command' && /^-p?[vV]$/.test(args[0] ?? '')) return [];
  if (args.some((word) => LINE_OPTIONS.get(program)?.test(word ?? ''))) return [UNKNOWN];

  const wrapper = WRAPPERS.get(program);
  const commands = wrapper ? wrapped(args, wrapper) : [];
  if (program === 'watch') return commands.map(lineOf);
  if (program !== 'xargs') return commands;
  const marker = replacementMarker(args);
  return commands.map((words) => [...filledIn(words, marker), null]);
}

/** A long option may or may not take the next word, so both readings count. */
function wrapped(args: Words, { valued = '', operands = 0 }: Wrapper): Words[] {
  const starts = new Map<number, Set<number>>([[0, new Set([operands])]]);
  const goOn = (index: number, left: number): void =>
    void starts.set(index, (starts.get(index) ?? new Set<number>()).add(left));
  const commands: Words[] = [];
  for (const [index, word] of args.entries()) {
    for (const left of starts.get(index) ?? []) {
      if (word?.startsWith('--')) {
        goOn(index + 1, left);
        if (word !== '--' && !word.includes('=')) goOn(index + 2, left);
      } else if (word?.startsWith('-')) {
        const takesNext = [...word].findIndex((letter) => valued.includes(letter)) === word.length - 1;
        goOn(index + (takesNext ? 2 : 1), left);
      } else if (word && /^\w+=/.test(word)) goOn(index + 1, left);
      else if (left > 0) goOn(index + 1, left - 1);
      else commands.push(args.slice(index));
    }
    if (commands.length > MOST_READINGS) return [UNKNOWN];
  }
  return commands;
}

/** Without `-c`, a shell runs a file or its input, neither of which the line shows. */
function shellLines(args: Words): Launch[] {
  const option = args.findIndex((word) => /^(-[a-zA-Z]*c[a-zA-Z]*|--command)$/.test(word ?? ''));
  if (option < 0) return args.length === 1 && /^--(version|help)$/.test(args[0] ?? '') ? [] : [UNKNOWN];
  const isPlain = (word: string | null, index: number): boolean =>
    !/^[-+]/.test(word ?? '') && !/^[-+]\w*[oO]\w*$/.test(args[index - 1] ?? '');
  const line = args.findIndex((word, index) => index > option && isPlain(word, index));
  const runsFile = args.slice(0, option).some(isPlain);
  return [...(runsFile ? [UNKNOWN] : []), ...(line < 0 ? [] : [args[line] ?? UNKNOWN])];
}

function findActions(args: Words): Words[] {
  const commands: (string | null)[][] = [];
  let open: (string | null)[] | undefined;
  for (const word of args) {
    if (word === ';' || (word === '+' && open?.at(-1) === '{}')) open = undefined;
    else if (open) open.push(word);
    else if (FIND_ACTION.test(word ?? '')) {
      open = [];
      commands.push(open);
    }
  }
  return commands.map((words) => filledIn(words, '{}'));
}

function replacementMarker(args: Words): string {
  const index = args.findIndex((word) => /^(-[0rt]*[Ii]|--replace)/.test(word ?? ''));
  const option = args[index] ?? '';
  const attached = option.replace(/^(-[0rt]*[Ii]|--replace=?)/, '');
  return attached || (option.endsWith('I') && args[index + 1]) || '{}';
}

function filledIn(words: Words, marker: string): Words {
  return words.map((word) => (word?.includes(marker) ? null : word));
}

function lineOf(words: Words): Launch {
  return words.includes(null) ? UNKNOWN : words.join(' ');
}
