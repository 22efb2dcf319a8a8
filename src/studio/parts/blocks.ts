import { Lexer, type Token } from 'marked';

/** More text can still join these, as an item does a list from beyond a blank line. */
const OPEN_BLOCKS = 3;

/** The blocks of Markdown that may have grown since it gave `earlier`. Only its end is then read again. */
export function blocksOf(source: string, earlier: Token[]): Token[] {
  const gap = earlier.slice(0, -OPEN_BLOCKS).findLastIndex(({ type }) => type === 'space');
  const settled = earlier.slice(0, gap + 1);
  const start = settled.map(({ raw }) => raw).join('');
  // A link's definition counts for the whole text.
  if (!source.startsWith(start) || source.includes(']:')) return Lexer.lex(source);
  return [...settled, ...Lexer.lex(source.slice(start.length))];
}
