import type { Blueprint } from '../blueprint/schema.js';
import { isAmong, sentencesOf, wordsOf } from './words.js';

const SCREENS_AND_ACCESS =
  /\b(menus?|sidebar|tabs?|kanban|dashboards?|layout|roles?|permissions?|(?<=\b(?:list|form|tree|card|calendar|a|new) )views?)\b/i;
/** Every model gets these unasked. */
const AUTOMATIC = /^(menu|view)/i;
const DATA = /\b(modules?|models?|fields?)\b/i;
const PLACE = /\b(in|to|for|of) (the |our |my )?\w+ module\b/gi;
const CLAUSE_START = /(?=[,;:\n]|\bwith\b|\band (?:show|put|display|make|add|give|create|set)\b)/i;

/**
 * What a request asks for that a sketch cannot hold, such as a role: a small model would make fields of it.
 * `only` says that it asks for nothing else.
 */
export function beyondSketch(
  request: string,
  { models = [] }: Blueprint,
): { what: string; only: boolean } | undefined {
  const said = wordsOf(request);
  const names = models.flatMap(({ name, fields = [] }) => [name, ...fields.map((field) => field.name)]);
  // A restaurant has menus, and an actor has roles.
  const isData = (word: string): boolean =>
    names.some((name) => {
      const words = wordsOf(name);
      return words.includes(wordsOf(word)[0] ?? '') && ` ${said.join(' ')} `.includes(` ${words.join(' ')} `);
    });

  let what: string | undefined;
  let rest = '';
  for (const sentence of sentencesOf(request.replace(PLACE, ''))) {
    const clauses = sentence.split(CLAUSE_START);
    const found = clauses.map((clause) => SCREENS_AND_ACCESS.exec(clause));
    const at = found.findIndex((each) => each && !isData(each[0]));
    const first = found[at];
    rest += ` ${(first ? clauses.slice(0, at) : clauses).join('')}`;
    if (first && DATA.test(first.input.slice(0, first.index)))
      rest += ` ${first.input.slice(0, first.index)}`;
    what ??= first?.[0].toLowerCase();
  }
  if (!what) return undefined;
  const sketched = names.flatMap(wordsOf);
  const only = !DATA.test(rest) && !wordsOf(rest).some((word) => isAmong(word, sketched));
  return only || !AUTOMATIC.test(what) ? { what, only } : undefined;
}
