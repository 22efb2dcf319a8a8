import { existsSync, readFileSync } from 'node:fs';
import { memoize } from 'lodash-es';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/config/paths.js';
import { COMMANDS } from '../../src/ui/commands/index.js';
import { armatureIn } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';
import { blocksOf, PAGES, tokensOf } from './pages.js';

const CODE = PAGES.flatMap((page) =>
  [
    ...tokensOf(page, 'codespan').map(({ text }) => text),
    ...blocksOf(page, 'sh').flatMap((text) => text.split('\n')),
  ].map((text) => ({ page, text })),
);

const mentions = (pattern) =>
  CODE.flatMap(({ page, text }) => Array.from(text.matchAll(pattern), ([name]) => ({ page, name })));

test('every command and option that the docs name exists', async () => {
  const { run } = await armatureIn(tempFolder());
  const helpOf = memoize(async (path) => {
    const { stdout } = await run([...path.split(' ').filter(Boolean), '--help']);
    const implied = /^ {2}([a-z]+) .*\(the default\)$/m.exec(stdout)?.[1];
    return implied ? stdout + (await helpOf(`${path} ${implied}`)) : stdout;
  });
  const unknown = [];
  for (const { page, name } of mentions(/(?<![\w./-])armature [^#|&>)]*/g)) {
    const words = name
      .replace(/".*?"/g, 'TEXT')
      .match(/[\w<./-]\S*/g)
      .slice(1);
    let path = '';
    for (const word of words) {
      const help = await helpOf(path);
      const option = /^--?[a-z][a-z-]*/.exec(word)?.[0];
      if (option && !new RegExp(` ${option}[ ,]`).test(help)) unknown.push(`${page}: ${name}`);
      if (!/^[a-z][a-z-]*$/.test(word)) continue;
      if (new RegExp(`^ {2}${word}[ |]`, 'm').test(help)) path += ` ${word}`;
      else if (word === words[0]) unknown.push(`${page}: ${name}`);
    }
  }
  expect(unknown).toEqual([]);
});

test('the chat has every command that its page names, and the page names them all', () => {
  const named = mentions(/^\/[a-z]+/g).filter(({ page }) => page === 'docs/chat.md');
  const existing = COMMANDS.flatMap(({ name, aliases = [] }) => [name, ...aliases].map((word) => `/${word}`));
  expect(new Set(named.map(({ name }) => name))).toEqual(new Set(existing));
});

test('every file of this repository that the docs name exists', () => {
  const paths = mentions(/^(src|test|bench|eval|examples|prompts|settings|templates)\/[\w./-]+$/g);
  const written = ['eval/runs'];
  expect(paths.filter(({ name }) => !existsSync(packagePath(name)) && !written.includes(name))).toEqual([]);
});

test('every variable that the docs name is read', () => {
  const files = globSync(['src/**/*.ts', 'settings/*.yaml'], { cwd: packagePath(), absolute: true });
  const source = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  const variables = mentions(/\bARMATURE(_[A-Z]+)+\b/g);
  expect(variables.filter(({ name }) => !source.includes(name))).toEqual([]);
});
