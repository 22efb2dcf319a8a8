import { stopwords } from '@orama/stopwords/english';
import { distance } from 'fastest-levenshtein';
import deburr from 'lodash-es/deburr.js';
import words from 'lodash-es/words.js';
import pluralize from 'pluralize';

/** What a request says around its fields: how to ask, and what kind of thing is asked for. */
const ASKING = `add also app assign associate attach belong build called can capture connect could create creat every give get include just keep know
  let like link make must named need new now please pls put record relate set store thank thing track want well whether will
  appear display everywhere form list menu screen show shown view
  attribute column entity field model module property table
  boolean checkbox choice decimal default dropdown enum flag integer long mandatory number optional relation required short
  string text timestamp toggle unique upload yes
  one two three four five couple many several multiple change following`;
const FILLER = new Set([...stopwords.flatMap((word) => word.split("'")), 'a', ...ASKING.split(/\s+/)]);

/** In lower case and the singular, from a sentence or a name in any spelling. */
export function wordsOf(text: string): string[] {
  return words(deburr(text).replace(/['’]/g, ' ')).map((each) => {
    const word = each.toLowerCase();
    return FILLER.has(word) ? word : pluralize.singular(word);
  });
}

export function isFiller(word: string): boolean {
  return FILLER.has(word) || /^\d/.test(word);
}

/** Allows for a typo, another ending and a short form: `pictur`, `published`, `bio`. */
export function isSameWord(a: string, b: string): boolean {
  if (a === b) return true;
  if (isFiller(a) || isFiller(b)) return false;
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (short.length < 3) return false;
  const sharesStem = long.startsWith(short.slice(0, 5)) || (short.length > 3 && long.endsWith(short));
  const isShuffled = short.length > 3 && [...a].sort().join() === [...b].sort().join();
  return sharesStem || isShuffled || distance(a, b) <= (long.length > 6 ? 2 : long.length > 4 ? 1 : 0);
}

export function isAmong(word: string, others: readonly string[]): boolean {
  return others.some((other) => isSameWord(word, other));
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?])\s+/);
}
