import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { agent, append, END, Runner, START, StateGraph, sqliteStore, tool } from '../../src/library/index.js';
import { modelCalling, modelThat, runnerOf, storeFile } from '../support/library.js';
import { tempFolder } from '../support/temp.js';

const toolThat = (name, run, risk = 'write') =>
  tool({ name, description: name, schema: z.looseObject({}), risk, run });
const paying = (run, node = {}) =>
  new StateGraph()
    .addTool('pay', toolThat('pay', run), { args: () => ({}), update: (paid) => ({ paid }), ...node })
    .addEdge(START, 'pay');

/** Every kind of node, side by side and in a loop. `ran` lists what was carried out. */
function everything() {
  const ran = [];
  const noting =
    (name) =>
    (_, { key }) => {
      ran.push({ name, key });
      return name;
    };
  const model = modelCalling('save', {});
  const writer = agent({
    name: 'writer',
    instructions: '',
    model,
    tools: [toolThat('save', noting('save'))],
  });
  const log = (entry) => ({ log: [entry] });
  const graph = new StateGraph({ reducers: { log: append } })
    .addNode('plan', (state, context) => log(noting('plan')(state, context)), { maxVisits: 2 })
    .addAgent('write', writer, { prompt: () => 'Write', update: log })
    .addTool('pay', toolThat('pay', noting('pay')), { args: () => ({}), update: log })
    .addInput('review', { question: ({ log }) => `${log.length} so far?`, update: log })
    .addEdge(START, 'plan')
    .addEdge('plan', ['write', 'pay'])
    .addEdge(['write', 'pay'], 'review')
    .addRouter('review', ['plan', END], (_, { visits }) => (visits('plan') < 2 ? 'plan' : END))
    .compile();
  return { graph, ran };
}

async function seeThrough(runner, first, reasons = []) {
  let result = await first;
  while (result.status === 'waiting') {
    const { id: request, kind, title, reason } = result.requests.at(-1);
    reasons.push(reason);
    result = await (kind === 'input'
      ? runner.reply(result.id, title, { request })
      : runner.approve(result.id, { request }));
  }
  return result;
}

test('killed at any write, a run reaches the same state, and repeats nothing that had finished', async () => {
  const expected = ['plan', 'save', 'pay', '3 so far?', 'plan', 'save', 'pay', '7 so far?'];
  for (let survives = 1, killed = true; killed; survives++) {
    const { graph, ran } = everything();
    const file = storeFile();
    const store = sqliteStore(file);
    onTestFinished(() => store.close());
    let writes = 0;
    const dying = {
      ...store,
      append: (...args) =>
        ++writes > survives ? Promise.reject(new Error('Killed')) : store.append(...args),
    };
    const first = new Runner(graph, { store: dying });
    killed = await seeThrough(first, first.run({ log: [] }, { id: 'run' })).then(
      () => false,
      () => true,
    );

    const second = runnerOf(graph, { file });
    const stored = await second.history('run');
    const before = ran.splice(0);
    const reasons = [];
    const result = await seeThrough(second, second.resume('run'), reasons);
    expect(result, `after ${survives} writes`).toMatchObject({ status: 'done', state: { log: expected } });
    for (const name of ['plan', 'save', 'pay']) {
      const ends = stored.filter(({ type, node, tool }) =>
        name === 'plan'
          ? type === 'node_finished' && node === name
          : type === 'tool_finished' && tool === name,
      );
      expect(ran.filter((each) => each.name === name)).toHaveLength(2 - ends.length);
    }
    const repeated = ran.filter(
      ({ name, key }) => name !== 'plan' && before.some((each) => each.key === key),
    );
    expect(reasons.filter((reason) => reason.includes('started before')).length).toBeGreaterThanOrEqual(
      repeated.length,
    );
    expect(new Set([...before, ...ran].map(({ key }) => key)).size).toBe(6);
  }
});

test('of two processes that start one id, the later leaves the run as it is', async () => {
  const file = storeFile();
  const graph = paying(() => 1).compile();
  const [first, store] = [runnerOf(graph, { file }), sqliteStore(file)];
  const claim = (...args) => first.run({}, { id: 'once' }).then(() => store.claim(...args));
  const late = runnerOf(graph, { store: { ...store, claim } });
  await expect(late.run({}, { id: 'once' })).rejects.toThrow('another process');
  expect((await first.get('once')).requests).toMatchObject([{ id: 'a1' }]);
});

test('with several requests, an answer must say which', async () => {
  const runner = runnerOf(everything().graph);
  const { id, requests } = await runner.run({ log: [] });
  expect(requests).toHaveLength(2);
  await expect(runner.approve(id)).rejects.toThrow('several requests: a1, a2');
});

test('a request can be answered while another node is at work', async () => {
  let release;
  const slow = () => new Promise((resolve) => (release = resolve));
  const runner = runnerOf(
    paying(() => release())
      .addNode('slow', slow)
      .addEdge(START, 'slow')
      .compile(),
  );
  const run = runner.run({});
  for await (const { type, sessionId } of run)
    if (type === 'approval_requested') await runner.approve(sessionId);
  expect((await run).status).toBe('done');
});

test('a reply that does not fit is refused, and a question cannot be approved', async () => {
  const node = { question: () => 'How many?', schema: z.number().int(), update: (n) => ({ n }) };
  const runner = runnerOf(new StateGraph().addInput('ask', node).addEdge(START, 'ask').compile(), {
    mode: 'yolo',
  });
  const { id, requests } = await runner.run({});
  expect(requests).toMatchObject([{ kind: 'input', title: 'How many?' }]);
  await expect(runner.reply(id, 1.5)).rejects.toThrow('The reply is not valid');
  await expect(runner.approve(id)).rejects.toThrow('Use reply()');
  expect((await runner.reply(id, 0)).state).toEqual({ n: 0 });
});

test('a tool node gets its whole result, however long', async () => {
  const rows = Array.from({ length: 5000 }, (_, id) => ({ id }));
  expect((await runnerOf(paying(() => rows).compile(), { mode: 'yolo' }).run({})).state.paid).toEqual(rows);
});

test('a rejected call ends the run, unless the node says otherwise', async () => {
  const pay = vi.fn();
  const rejected = async (node) => {
    const runner = runnerOf(paying(pay, node).compile());
    return runner.reject((await runner.run({})).id, { reason: 'No' });
  };
  expect((await rejected()).status).toBe('cancelled');
  expect((await rejected({ otherwise: (setback) => setback })).state).toEqual({
    rejected: true,
    reason: 'No',
  });
  const ruled = runnerOf(paying(pay).compile(), { rules: [{ tool: 'pay', decision: 'reject' }] });
  expect((await ruled.run({})).text).toContain('refused by the rule');
  expect(pay).not.toHaveBeenCalled();
});

test('a retry makes no call again that had succeeded', async () => {
  const [pay, save] = [vi.fn(() => 1), vi.fn(() => 'saved')];
  const update = vi.fn((paid) => ({ paid })).mockImplementationOnce(() => JSON.parse('{'));
  const replies = [{ calls: [{ name: 'save', args: {} }] }, { finish: 'refused' }, 'Written'];
  const writer = agent({
    name: 'w',
    instructions: '',
    model: modelThat(() => replies.shift()),
    tools: [toolThat('save', save)],
  });
  const graph = paying(pay, { update })
    .addAgent('write', writer, { prompt: () => 'Write', update: (text) => ({ text }) })
    .addEdge(START, 'write');
  const runner = runnerOf(graph.compile(), { mode: 'yolo' });
  const { id, status } = await runner.run({});
  expect(status).toBe('failed');
  expect((await runner.retry(id)).state).toEqual({ paid: 1, text: 'Written' });
  expect([pay.mock.calls.length, save.mock.calls.length]).toEqual([1, 1]);
});

test('a retry asks before it repeats a call that was cut short, in any mode', async () => {
  const controller = new AbortController();
  const pay = vi
    .fn(() => 1)
    .mockImplementationOnce(() => {
      controller.abort();
      throw new Error('Stopped halfway.');
    });
  const runner = runnerOf(paying(pay).compile(), { mode: 'yolo' });
  const { id, status } = await runner.run({}, controller);
  expect(status).toBe('cancelled');
  expect((await runner.retry(id)).requests[0].reason).toContain('started before');
  await runner.reject(id);
  expect((await runner.retry(id)).status).toBe('waiting');
  expect(pay).toHaveBeenCalledOnce();
  expect((await runner.approve(id)).state).toEqual({ paid: 1 });
});

test('a waiting graph can be forked, or moved to another store', async () => {
  const { graph } = everything();
  const [runner, elsewhere] = [runnerOf(graph), runnerOf(graph)];
  const { id } = await runner.run({ log: [] });
  expect(await elsewhere.import(await runner.export(id))).toEqual([id]);
  const forked = await seeThrough(runner, runner.retry(await runner.fork(id)));
  const moved = await seeThrough(elsewhere, elsewhere.resume(id));
  expect([forked.state.log.length, moved.state.log.length]).toEqual([8, 8]);
  expect((await runner.get(id)).status).toBe('waiting');
});

test('another graph cannot go on with a run, which still waits', async () => {
  const file = storeFile();
  const runner = runnerOf(paying(() => 1).compile(), { file });
  const { id } = await runner.run({});
  await expect(runnerOf(everything().graph, { file }).approve(id)).rejects.toThrow('another graph');
  await expect(
    runnerOf(
      new StateGraph()
        .addNode('x', () => {})
        .addEdge(START, 'x')
        .compile(),
      { file },
    ).approve(id),
  ).rejects.toThrow('it had a node "pay"');
  expect((await runner.approve(id)).state).toEqual({ paid: 1 });
});

describe('worker nodes', () => {
  const SOURCE = `
    import { threadId } from 'node:worker_threads';
    export default ({ n }) => ({ threads: [threadId], squares: [n * n] });
    export const spin = () => { for (;;); };
    export const fail = () => { throw new RangeError('Too big.'); };
    export const leave = () => process.exit(3);`;
  function working(...exports) {
    const module = join(tempFolder(), 'work.mjs');
    writeFileSync(module, SOURCE);
    const graph = new StateGraph({ reducers: { threads: append, squares: append } });
    for (const [index, name] of exports.entries())
      graph.addWorker(`w${index}`, { module, export: name }).addEdge(START, `w${index}`);
    return runnerOf(graph.compile());
  }

  test('more of them than there are cores all run, off the main thread', async () => {
    const { state } = await working(...Array(40).fill(undefined)).run({ n: 3 });
    expect(state.squares).toEqual(Array(40).fill(9));
    expect(state.threads).not.toContain(0);
  });

  test.each([
    ['fail', 'Too big.'],
    ['leave', 'ended with status 3'],
    ['absent', 'exports no function named absent'],
  ])('%s fails its node', async (name, message) => {
    expect((await working(name).run({})).text).toContain(message);
  });

  test('cancelling ends endless loops, and those that wait for a core', async () => {
    const result = await working(...Array(40).fill('spin')).run({}, { signal: AbortSignal.timeout(300) });
    expect(result.status).toBe('cancelled');
    expect((await working(undefined).run({ n: 2 })).state.squares).toEqual([4]);
  });
});
