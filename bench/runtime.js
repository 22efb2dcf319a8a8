// The library beside LangGraph JS with SQLite and its delta channel. A step is a model's instant reply, a no-op tool and their checkpoints.
import { copyFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { installPeers } from './support/peers.js';
import { root } from './support/sources.js';
import { median } from './support/statistics.js';

const PEERS = [
  '@langchain/langgraph@1.7.5',
  '@langchain/core@1.5.1',
  '@langchain/langgraph-checkpoint-sqlite@1.0.4',
  'zod@4.6.7',
];
const SIDES = join(import.meta.dirname, 'support/runtime');
const ROUNDS = 3;
const IMPORTS = 7;
/** What SolidState publishes for one session. */
const PUBLISHED_MEGABYTES = 4.2;

export async function run() {
  const folder = await installPeers(PEERS);
  // Both sides get the same build of SQLite, and none is compiled for the peer.
  const sqlite = join(folder, 'node_modules/better-sqlite3');
  rmSync(sqlite, { recursive: true, force: true });
  symlinkSync(join(root, 'node_modules/better-sqlite3'), sqlite);
  const [ours, theirs] = [join(SIDES, 'armature.js'), join(folder, 'langgraph.mjs')];
  copyFileSync(join(SIDES, 'langgraph.js'), theirs);
  const sides = [
    [ours, 'agent'],
    [ours, 'graph'],
    [theirs, 'graph'],
  ];
  const measure = (what) =>
    inTurns(ROUNDS, sides, (side) => node(['--expose-gc', join(SIDES, 'measure.js'), ...side, what]));

  const rows = [];
  const compare = (name, [agent, graph, peer], figure, unit, target) =>
    rows.push(
      row(`Runtime: ${name}, an agent; LangGraph`, agent(figure), peer(figure), unit, target),
      row(`Runtime: ${name}, a graph; LangGraph`, graph(figure), peer(figure), unit, target),
    );
  const speed = await measure('speed');
  for (const steps of [10, 100, 1000]) compare(`CPU per step at ${steps} steps`, speed, steps, 'ms', 10);
  compare('the same at 10 steps with no warm-up', speed, 'cold', 'ms');
  const once = await measure('once');
  for (const steps of [10, 100, 1000])
    compare(`CPU per step in one early run of ${steps}`, once, steps, 'ms');
  compare('store after 1000 steps', speed, 'megabytes', 'MB', 5);
  const memory = await measure('memory');
  compare('memory of a session of 100 steps', memory, 'megabytes', 'MB');
  rows.push(
    row(
      "Runtime: the same, an agent; SolidState's published figure",
      memory[0]('megabytes'),
      PUBLISHED_MEGABYTES,
      'MB',
      1,
    ),
  );

  // Ours loads its store on first use, so the peer's store is left out too.
  const entries = [
    ['armature', root],
    ['@langchain/langgraph', folder],
  ];
  const [own, peer] = await inTurns(IMPORTS, entries, ([name, cwd]) => {
    const script = `const start = performance.now(); await import('${name}'); console.log(JSON.stringify({ ms: performance.now() - start }))`;
    return node(['--input-type=module', '--eval', script], cwd);
  });
  return [...rows, row('Runtime: import; LangGraph', own('ms'), peer('ms'), 'ms', 3)];
}

/** The sides take turns, so that a busy moment falls on all. Gives each side's median of a figure. */
async function inTurns(rounds, sides, measure) {
  const samples = sides.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, side] of sides.entries()) samples[index].push(await measure(side));
  }
  return samples.map((taken) => (figure) => median(taken.map((sample) => sample[figure])));
}

/** No variable reaches it that could turn on the peer's tracing. One is a secret, so that ours has something to mask. */
async function node(args, cwd = root) {
  const env = { TMPDIR: process.env.TMPDIR, BENCH_API_KEY: 'not-a-real-key-0123456789' };
  return JSON.parse((await execa(process.execPath, args, { cwd, env, extendEnv: false })).stdout);
}

function row(name, ours, peer, unit, target) {
  return { name, ours, peer, unit, ratio: peer / ours, target };
}
