import type { Command } from '../commands/command.js';
import type { TextBuffer } from './buffer.js';

export interface Suggestion {
  /** Replaces the word that is being typed. */
  text: string;
  note: string;
}

export interface Completion {
  /** Where that word starts. */
  from: number;
  suggestions: Suggestion[];
}

const MOST = 50;
const LONGEST_WORD = 300;

/** `mentions` is only called once an `@` is typed. */
export function complete(
  { text, cursor }: TextBuffer,
  commands: readonly Command[],
  mentions: () => readonly Suggestion[],
): Completion | undefined {
  const typed = text.slice(Math.max(0, cursor - LONGEST_WORD), cursor);
  const word = typed.split(/\s/).at(-1) ?? '';
  const from = cursor - word.length;
  let candidates: readonly Suggestion[] = [];
  if (word.startsWith('@')) candidates = mentions();
  else if (from === 0 && word.startsWith('/')) {
    candidates = commands.flatMap(({ name, aliases = [], summary }) =>
      [name, ...(word.length > 1 ? aliases : [])].map((each) => ({ text: `/${each}`, note: summary })),
    );
  } else candidates = choicesAfter(text.slice(0, from), commands);
  const suggestions = ranked(candidates, word.replace(/^[@/]/, '').toLowerCase());
  return suggestions.length > 0 ? { from, suggestions } : undefined;
}

function choicesAfter(before: string, commands: readonly Command[]): Suggestion[] {
  const { name = '', choices = [] } = commands.find((each) => before.startsWith(`/${each.name} `)) ?? {};
  const typed = before.slice(`/${name} `.length);
  if (typeof choices === 'function') return choices(typed);
  return typed === '' ? choices : [];
}

/** Those whose last part starts with the query come first, then those that hold it anywhere. */
function ranked(candidates: readonly Suggestion[], query: string): Suggestion[] {
  const starting: Suggestion[] = [];
  const holding: Suggestion[] = [];
  for (const candidate of candidates) {
    const text = candidate.text.toLowerCase();
    if (!text.includes(query)) continue;
    if (text.startsWith(query, text.lastIndexOf('/') + 1 || Number(text[0] === '@')))
      starting.push(candidate);
    else if (text[0] !== '/') holding.push(candidate);
    if (starting.length === MOST) break;
  }
  return [...starting, ...holding].slice(0, MOST);
}
