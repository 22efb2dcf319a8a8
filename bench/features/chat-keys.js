// What is timed is 100 keys, each sent once the last has changed the screen. So a figure in ms, over 100, is one key's.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedProject, longSession, storedSessions } from '../support/fixtures.js';
import { INTERFACES } from '../support/interfaces/index.js';
import { shopBlueprint } from '../support/shop.js';
import { root } from '../support/sources.js';

const KEYS = 100;
const [UP, DOWN, RIGHT, PAGE_UP, PAGE_DOWN] = ['A', 'B', 'C', '5~', '6~'].map((code) => `\x1b[${code}`);
const BACKSPACE = '\x7f';
/** Generating the code of hundreds of models is not timed here, and on a busy machine takes minutes. */
const GENERATING_MS = 600_000;
/** A key may cost twice what it does in an empty chat, and three times if it fills the window anew or competes with work. */
const [ONE_ROW, WHOLE_WINDOW] = [1 / 2, 1 / 3];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const calling = (name, args) => [
  { calls: [{ name: 'plan', args: { steps: [{ id: '1', agent: 'solidx_agent', task: 'Do it' }] } }] },
  { calls: [{ name, args }] },
  'Finale',
];

/** Sends the keys in turn, over and over, and gives the last screen. */
async function press(terminal, keys) {
  for (let count = 0; count < KEYS; count++) {
    const before = terminal.screen();
    terminal.type(keys[count % keys.length]);
    await terminal.when(() => terminal.screen() !== before);
  }
  return terminal.screen();
}

async function resize(terminal) {
  const before = terminal.output().length;
  terminal.resize(100, 30);
  await terminal.when(() => terminal.output().length > before);
}

/** A scenario whose cost should not depend on its size. `prepare` is left out of the floor. */
function keysIn({ prepare, target, work, shows, ...scenario }) {
  const floor = {
    name: 'an empty chat',
    targets: { chat: target },
    async start(place) {
      const { terminal } = await INTERFACES.chat.start(place);
      return () => press(terminal, ['Z']);
    },
    check: (screen) => assert.match(screen, /Z{100}/),
  };
  return {
    growth: 1,
    prepare: (place) => place.via === 'chat' && prepare?.(place),
    through: { chat: ({ terminal }) => work(terminal) },
    check: (screen, place) => assert.match(screen, shows(place)),
    beside: [floor],
    ...scenario,
  };
}

export default [
  keysIn({
    name: 'Keys: resize and page through a diff',
    sizes: [40, 400],
    unit: 'models',
    prepare: (place) => generatedProject(place, 0),
    model: ({ size }) => calling('solid_apply', shopBlueprint(size)),
    async warmUp({ terminal }) {
      await terminal.send('Build it');
      await terminal.waitFor(terminal.takesAnswer, GENERATING_MS);
    },
    async work(terminal) {
      await resize(terminal);
      return press(terminal, [RIGHT, PAGE_DOWN]);
    },
    shows: () => /Approval.*\.ts .* \d\d\/\d{3,} ─/s,
    target: WHOLE_WINDOW,
  }),
  keysIn({
    name: 'Keys: type while a command prints',
    sizes: [5, 50],
    unit: 'MB',
    prepare(place) {
      place.settings.agent = { mode: 'yolo' };
    },
    model: ({ size }) => calling('bash', { command: `seq 9999999 | head -c ${size}000000; sleep 60` }),
    warmUp: (driver) => driver.command('Print', /│ \d+/),
    async work(terminal) {
      await terminal.keyLatencies(KEYS, 0);
      return terminal.screen();
    },
    shows: () => /│ \d+.*› Z{100}/s,
    // The smaller output has ended before the keys have.
    growth: 1 / WHOLE_WINDOW,
    target: WHOLE_WINDOW,
  }),
  keysIn({
    name: 'Keys: search the sessions',
    sizes: [1000, 10_000],
    unit: 'sessions',
    prepare: (place) => storedSessions(place, place.size),
    warmUp: (driver, { size }) => driver.command('/resume', `1/${size} `),
    work: (terminal) => press(terminal, [DOWN, '9', '9', BACKSPACE, BACKSPACE]),
    shows: ({ size }) => new RegExp(`1/${size} .*Request \\d+`, 's'),
    target: WHOLE_WINDOW,
  }),
  keysIn({
    name: "Keys: search an MCP server's tools",
    sizes: [50, 500],
    unit: 'tools',
    prepare(place) {
      const script = join(place.home, 'tools.json');
      const tool = (n) => ({
        name: `tool_${n}`,
        description: `Does thing ${n}`,
        inputSchema: { type: 'object' },
      });
      writeFileSync(script, JSON.stringify({ tools: times(place.size, tool) }));
      const args = [join(root, 'test/support/mcp/scripted.js'), script];
      place.settings.mcp_servers = { many: { command: process.execPath, args } };
    },
    async warmUp(driver, { size }) {
      await driver.command('/mcp reconnect many', `${size} tools`);
      await driver.command('/mcp many', `1/${size} `);
    },
    work: (terminal) => press(terminal, [DOWN, '4', '9', BACKSPACE, BACKSPACE]),
    shows: () => /tool_0 +Does thing 0/,
    target: WHOLE_WINDOW,
  }),
  keysIn({
    name: 'Keys: type after a paste',
    sizes: [199, 1990],
    unit: 'kB',
    warmUp({ terminal }, { size }) {
      terminal.type(`\x1b[200~${''.padEnd(size * 1000, 'a line of a log, with some words\n')}\n\x1b[201~`);
      return terminal.shows(`${size.toLocaleString('en')},001 characters`);
    },
    work: (terminal) => press(terminal, ['Z']),
    shows: () => /,101 characters.*Z{100}/s,
    target: ONE_ROW,
  }),
  keysIn({
    name: 'Keys: complete a file name',
    sizes: [5000, 50_000],
    unit: 'files',
    prepare({ folder, size }) {
      for (let part = 0; part < size / 100; part++) {
        mkdirSync(join(folder, `part${part}`));
        for (let file = 0; file < 100; file++)
          writeFileSync(join(folder, `part${part}/widget-${part}-${file}.tsx`), '');
      }
    },
    warmUp({ terminal }) {
      terminal.type('@widget-4');
      return terminal.shows('▸ @part4/');
    },
    work: (terminal) => press(terminal, ['9', '-', BACKSPACE, BACKSPACE]),
    shows: () => /▸ @part4\/widget-4-/,
    target: ONE_ROW,
  }),
  keysIn({
    name: 'Keys: go back through the history',
    sizes: [100, 1000],
    unit: 'messages',
    prepare({ home, size }) {
      const lines = times(size, (n) => JSON.stringify({ version: 1, text: `Message ${n + 1}.` }));
      writeFileSync(join(home, 'history.jsonl'), `${lines.join('\n')}\n`);
    },
    work: (terminal) => press(terminal, [UP]),
    shows: ({ size }) => new RegExp(`› Message ${size - KEYS + 1}\\.`),
    target: ONE_ROW,
  }),
  keysIn({
    name: 'Keys: resize and page through a session',
    sizes: [500, 5000],
    unit: 'messages',
    prepare: (place) => longSession(place, place.size),
    async work(terminal) {
      await resize(terminal);
      return press(terminal, [PAGE_UP, PAGE_UP, PAGE_UP, PAGE_DOWN]);
    },
    shows: () => /Answer \d+, with weight.*esc back to the end/s,
    target: WHOLE_WINDOW,
  }),
];
