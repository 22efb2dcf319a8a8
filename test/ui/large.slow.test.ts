import { expect, it } from 'vitest';
import { callOf, planFor } from '../support/cli.js';
import { storeManySessions } from '../support/long-session.js';
import { scripted, toolsNamed } from '../support/mcp/index.js';
import { fixtureProject } from '../support/project.js';
import { chatWith, heardBy, IDLE } from './support.js';

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join('\n');

it('folds a long message to its two ends, sends it whole, and finds words in its middle', async () => {
  const { chat, model } = await chatWith(['Got it.']);
  const text = lines(5000, (n) => `row ${n}.`);
  await chat.press(`\x1b[200~${text}\x1b[201~`);
  await chat.waitFor('48,892 characters');
  await chat.press('enter');
  await chat.waitFor(/› row 1\..*48,892 characters in all.*row 5000\..*Got it/s);
  expect(heardBy(model)).toEqual([text]);
  await chat.press('ctrl+r', 'row 2500.');
  await chat.waitFor(/row 2499\.\s+row 2500\./);
});

it('keeps the place in a long diff when the window changes, and expands only its start', async () => {
  const content = lines(5000, (n) => `line ${n} ${'of a file that has long lines '.repeat(3)}`);
  const write = callOf('filesystem_tool', { action: 'write', path: 'notes.txt', content });
  const { chat } = await chatWith([planFor('solidx_agent'), write], { cwd: fixtureProject().root });
  await chat.send('go');
  await chat.answer(' '.repeat(100));
  const [, before] = /\+ line (\d+)/.exec(await chat.waitFor(/ 1\d% /));
  chat.resize(130, 40);
  await chat.waitFor(/Approval ─{100}/);
  const [, after] = /\+ line (\d+)/.exec(chat.screen());
  // The top row may have been the rest of the line before.
  expect([0, 1]).toContain(before - after);
  await chat.press('end');
  await chat.waitFor(/5000 \+ line 5000 .* end /s);
  await chat.press('escape', 'ctrl+o');
  await chat.waitFor('There is more; tab shows it.');
});

it('lists all of 2,500 sessions', async () => {
  const { chat, home, cwd } = await chatWith([]);
  await storeManySessions(home, cwd, { count: 2500 });
  await chat.send('/resume');
  await chat.waitFor('1/2500');
});

it('searches the tools of a server that has hundreds', async () => {
  const tools = toolsNamed(...lines(500, (n) => `tool_${n}`).split('\n'));
  const { settings } = scripted({ tools: [...tools, { name: 'refund', description: 'Pays money back' }] });
  const { chat } = await chatWith([], { env: { ARMATURE_MCP_SERVERS__SHOP: JSON.stringify(settings) } });
  await chat.send('/mcp reconnect');
  await chat.waitFor('/mcp shop searches them');
  await chat.send('/mcp shop');
  await chat.waitFor('1/501');
  await chat.send('money');
  expect(await chat.waitFor(/mcp__shop__refund\s+Pays money back/)).toContain(IDLE);
});
