import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/config/paths.js';
import { armatureIn } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';

const helpOf = async (...command) =>
  (await (await armatureIn(tempFolder())).run([...command, '--help'])).stdout;

test('the help shows what each command needs, and docs/cli.md names them all', async () => {
  const help = await helpOf();
  expect(help).toMatch(/new <dir> .*approve <session> /s);
  const commands = Array.from(help.matchAll(/^ {2}(?!task |help )([a-z][\w-]*)/gm), ([, name]) => name);
  expect(commands).toContain('mcp-remote');
  const page = readFileSync(packagePath('docs', 'cli.md'), 'utf8');
  expect(commands.filter((name) => !new RegExp(`\`(armature )?${name}[ \`]`).test(page))).toEqual([]);
});

test("a command's help leaves out the options of the chat", async () => {
  const help = await helpOf('sessions', 'export');
  expect(help).toMatch(/--output.*--config.*--json/s);
  expect(help).not.toMatch(/--interactive|--continue|--resume/);
});

test("a mistake in a command points to that command's help", async () => {
  const { run } = await armatureIn(tempFolder());
  const { exitCode, stderr } = await run(['sessions', 'fork']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('"armature sessions fork --help"')]);
});
