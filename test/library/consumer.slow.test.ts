import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { startModelServer } from '../support/model-server/index.js';
import { tempFolder } from '../support/temp.js';

const ROOT = join(import.meta.dirname, '../..');

/** A project with the built package copied in, so that none of our development dependencies can be found from it. */
function consumer() {
  const cwd = tempFolder();
  const filter = (path) => !path.endsWith('onnx');
  for (const name of ['package.json', ...manifest.files])
    cpSync(join(ROOT, name), join(cwd, 'node_modules/armature', name), { recursive: true, filter });
  for (const name of ['better-sqlite3', 'zod', '@types/node']) {
    mkdirSync(dirname(join(cwd, 'node_modules', name)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  }
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
  const node = (args, env = {}) =>
    execa(process.execPath, args, { cwd, env: { HOME: cwd, ...env }, extendEnv: false });
  return { cwd, node };
}

const blocksOf = (language) =>
  ['library.md', 'graphs.md'].flatMap((page) => {
    const fences = readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms);
    return [...fences].filter((fence) => fence[1] === language).map((fence) => fence[2]);
  });

const MISTAKES = `
import { append, END, Runner, START, StateGraph, sqliteStore, tool } from 'armature';
import * as z from 'zod';
const schema = z.object({ n: z.number(), tags: z.array(z.string()).default([]) });
const pay = tool({ name: 'pay', description: '', schema, risk: 'read', requiresApproval: ({ n }) => n > 1, run: async ({ tags }) => tags });
const graph = new StateGraph({ schema }).addNode('a', () => {}).addNode('b', async () => {});
// @ts-expect-error
graph.addEdge('a', 'typo');
// @ts-expect-error
graph.addEdge(END, START);
// @ts-expect-error
graph.addRouter('a', ['b'], () => 'a');
// @ts-expect-error
graph.addRouter('a', ['b'], (_, { visits }) => (visits('typo') ? 'b' : []));
// @ts-expect-error
graph.addNode('c', () => ({ n: 'one' }));
// @ts-expect-error
graph.addNode('c', () => ({ typo: 1 }));
// @ts-expect-error
graph.addTool('c', pay, { args: () => ({ n: 'one' }) });
// @ts-expect-error
graph.addTool('c', pay, { args: ({ n }) => ({ n }), update: (tags) => ({ n: tags }) });
// @ts-expect-error
new StateGraph({ schema, reducers: { n: append } });
const runner = new Runner(graph.compile(), { store: sqliteStore('') });
// @ts-expect-error
runner.run({ tags: [] });
(await runner.run({ n: 1 })).state.tags satisfies string[];
`;

test('the examples in the docs type-check, and print what the docs show', async () => {
  const { cwd, node } = consumer();
  for (const source of blocksOf('ts')) writeFileSync(join(cwd, /^\/\/ (\S+)/.exec(source)[1]), source);
  writeFileSync(join(cwd, 'mistakes.ts'), MISTAKES);
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2022',
    lib: ['es2022'],
    types: ['node'],
    skipLibCheck: false,
  };
  writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  await node([join(ROOT, 'node_modules/typescript/bin/tsc')]);

  const server = await startModelServer('openai', [
    { calls: [{ name: 'transfer', args: { amount: 100, to: '409' } }] },
    ...['Sent $100 to 409.', 'A kettle came broken.', 'Purring calms cats.', 'Cats purr to calm down'],
  ]);
  onTestFinished(() => server.close());
  const { api_key, base_url } = server.settings.models.default;
  const commands = blocksOf('console').flatMap((block) => block.split(/^\$ node /m).slice(1));
  expect(commands.length).toBeGreaterThan(5);
  for (const [command, ...shown] of commands.map((text) => text.trimEnd().split('\n'))) {
    const { stdout, stderr } = await node(command.split(' '), {
      OPENAI_API_KEY: api_key,
      OPENAI_BASE_URL: base_url,
    });
    expect(stdout + stderr, command).toBe(shown.join('\n'));
  }
  expect(server.requests[1].messages.at(-1).text).toBe('Sent $100 to 409.');
});

test('the example program waits only for a large payment', async () => {
  const { cwd, node } = consumer();
  cpSync(join(ROOT, 'examples/library/expenses.js'), join(cwd, 'expenses.js'));
  const printed = [];
  for (const line of ['submit a 20', 'submit b 9000.5', 'submit c 200', 'approve c'])
    printed.push((await node(['expenses.js', ...line.split(' ')])).stdout);
  expect(printed).toEqual([
    'Paid $20.',
    'It is over the budget. Claim whole dollars.',
    'Waiting: Pay $200',
    'Paid $200.',
  ]);
});

test('importing it, and making a runner, reads no settings and leaves nothing behind', async () => {
  const { cwd, node } = consumer();
  mkdirSync(join(cwd, '.armature'));
  writeFileSync(join(cwd, '.armature/settings.yaml'), 'not: [yaml');
  writeFileSync(join(cwd, '.env'), 'PLANTED=1');
  const files = readdirSync(cwd);
  const script = `
    import { createRequire } from 'node:module';
    const look = () => JSON.stringify([process.env, process.eventNames(), Object.keys(createRequire(import.meta.url).cache)]);
    const before = look();
    const { agent, Runner, sqliteStore } = await import('armature');
    new Runner(agent({ name: 'a', instructions: '', model: 'openai/gpt' }), { store: sqliteStore('runs.db') });
    console.log(look() === before);`;
  const { stdout, stderr } = await node(['--input-type=module', '--eval', script]);
  expect([stdout, stderr, readdirSync(cwd)]).toEqual(['true', '', files]);
});
