import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveSettingsText } from '../../src/config/edit.js';
import { KeyReader } from '../../src/ui/terminal/keys.js';
import { callOf, planFor } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';
import { chatWith, heardBy } from '../ui/support.js';

const CAPPED = { env: { NODE_OPTIONS: '--max-old-space-size=96' } };
const REFUSAL = 'over 2,000,000 characters. Save it as a file';
const [START, END] = ['\x1b[200~', '\x1b[201~'];

test('a paste of 150 MB is refused before it ends, and the draft is kept', { timeout: 120_000 }, async () => {
  const { chat, model } = await chatWith(['Got it.'], CAPPED);
  await chat.press('my draft');
  const piece = 'a line\r'.repeat(715_000);
  chat.type(START + piece);
  await chat.waitFor(REFUSAL);
  for (let count = 1; count < 30; count++) chat.type(piece);
  chat.type(`${END}!`);
  await chat.waitFor('› my draft!', 100_000);
  await chat.press('enter');
  await chat.waitFor('Got it.');
  expect(heardBy(model)).toEqual(['my draft!']);
});

test('a paste that would take the draft past the limit is refused', async () => {
  const { chat } = await chatWith([], CAPPED);
  const paste = START + 'word\n'.repeat(300_000) + END;
  chat.type(paste);
  await chat.waitFor('1,500,000 characters');
  chat.type(paste);
  await chat.waitFor(REFUSAL);
  await chat.press('left');
  await chat.waitFor('1,500,000 characters');
});

test('a refused paste says so over a request, and does not answer it', async () => {
  const script = [planFor('solidx_agent'), callOf('bash', { command: 'touch made' })];
  const { chat, cwd } = await chatWith(script, CAPPED);
  await chat.send('go');
  await chat.answer();
  chat.type(START + 'y\r'.repeat(2_500_000) + END);
  await chat.waitFor(REFUSAL);
  await chat.press('escape');
  await chat.waitFor('tab to review');
  expect(existsSync(join(cwd, 'made'))).toBe(false);
});

test.each([
  ['lines', 'y\r'],
  ['one line', 'y'],
])('an unmarked paste of %s is refused whole', async (_, unit) => {
  const names = [];
  const reader = new KeyReader((keys) => names.push(...keys.map(({ name }) => name)));
  for (let count = 0; count < 2000; count++) reader.read(''.padEnd(4096, unit));
  await new Promise((resolve) => setTimeout(resolve, 300));
  reader.read('\t');
  expect(names).toEqual(['overflow', 'tab']);
});

test('settings too large to be read again are not saved', async () => {
  const file = join(tempFolder(), 'settings.yaml');
  await expect(saveSettingsText(file, `# ${'x'.repeat(1_100_000)}`, undefined)).rejects.toThrow(
    /over 1 MB.*Shorten/,
  );
  expect(existsSync(file)).toBe(false);
});
