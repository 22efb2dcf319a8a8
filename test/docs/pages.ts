import { readdirSync, readFileSync } from 'node:fs';
import { marked } from 'marked';
import { packagePath } from '../../src/config/paths.js';

const manual = readdirSync(packagePath('docs')).filter((name) => name.endsWith('.md'));
export const PAGES = ['README.md', 'CONTRIBUTING.md', ...manual.map((name) => `docs/${name}`)];

export function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(packagePath(page), 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

export const blocksOf = (page, language) =>
  tokensOf(page, 'code')
    .filter(({ lang }) => lang === language)
    .map(({ text }) => text);
