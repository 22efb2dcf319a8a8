import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import * as z from 'zod';
import { append, END, START, StateGraph } from '../../src/library/index.js';
import { runnerOf } from '../support/library.js';

/** Each node adds its name to `trail`. Edges are written `from>to`. */
function trailing(edges, { delays = {}, writes = {}, maxVisits = {} } = {}) {
  const pairs = edges.split(' ').map((edge) => edge.split('>').map((name) => name || START));
  const graph = new StateGraph({ reducers: { trail: append } });
  for (const name of [...new Set(pairs.flat())].filter((each) => each !== START).sort()) {
    const run = async () => {
      if (delays[name]) await sleep(delays[name]);
      return { trail: [name], ...writes[name] };
    };
    graph.addNode(name, run, { maxVisits: maxVisits[name] });
  }
  for (const [from, to] of pairs) graph.addEdge(from, to);
  return graph;
}
const outcomeOf = (graph, input = { trail: [] }) => runnerOf(graph.compile()).run(input);
const trailOf = async (graph) => (await outcomeOf(graph)).state.trail.join('');
const single = (run, options) => new StateGraph(options).addNode('a', run).addEdge(START, 'a');

describe('order', () => {
  test('branches run side by side', async () => {
    let arrive;
    const both = new Promise((resolve) => {
      arrive = resolve;
    });
    const graph = new StateGraph()
      .addNode('a', () => both)
      .addNode('b', () => arrive())
      .addEdge(START, ['a', 'b']);
    expect((await outcomeOf(graph)).status).toBe('done');
  });

  test('a join runs once, after its longest branch', async () => {
    expect(await trailOf(trailing('>a >b b>c c>d a>j d>j'))).toBe('abcdj');
  });

  test('a join does not wait for a branch that a router left out', async () => {
    const graph = trailing('>a b>j c>j d>j').addRouter('a', ['b', 'c', 'd'], () => ['d', 'b']);
    expect(await trailOf(graph)).toBe('abdj');
  });

  test('a join in a loop runs once a pass, and one after the loop waits for it to end', async () => {
    const graph = trailing('>a >x a>b a>c c>d b>j d>j x>z', { maxVisits: { a: 2 } });
    graph.addRouter('j', ['a', 'z'], (_, { visits }) => (visits('a') < 2 ? 'a' : 'z'));
    expect(await trailOf(graph)).toBe('axbcdjabcdjz');
  });

  test('a loop goes round again once, when the longest branch of its pass has ended', async () => {
    const graph = trailing('>a b>a c>d d>a', { maxVisits: { a: 2 } });
    graph.addRouter('a', ['b', 'c', END], (_, { visits }) => (visits('a') < 2 ? ['b', 'c'] : END));
    expect(await trailOf(graph)).toBe('abcda');
  });

  test('a join in a loop waits for a loop within one of its branches', async () => {
    const graph = trailing('>a a>m a>s t>m s>j', { maxVisits: { a: 2, m: 9 } })
      .addRouter('m', ['t', 'j'], (_, { visits }) => (visits('m') % 2 ? 't' : 'j'))
      .addRouter('j', ['a', END], (_, { visits }) => (visits('a') < 2 ? 'a' : END));
    expect(await trailOf(graph)).toBe('amstmjamstmj');
  });

  test('a branch goes on while another waits for a person, in a loop too', async () => {
    const graph = trailing('>a a>b b>c c>j', { maxVisits: { a: 2 } })
      .addInput('ask', { question: () => 'Well?', update: (reply) => ({ trail: [reply] }) })
      .addEdge('a', 'ask')
      .addEdge('ask', 'j')
      .addRouter('j', ['a', END], (_, { visits }) => (visits('a') < 2 ? 'a' : END));
    const runner = runnerOf(graph.compile());
    const { id, status, state } = await runner.run({ trail: [] });
    expect([status, state.trail.join('')]).toEqual(['waiting', 'abc']);
    await runner.reply(id, '1');
    expect((await runner.reply(id, '2')).state.trail.join('')).toBe('ab1cjab2cj');
  });

  test('a node reads only the updates of the nodes that lead to it', async () => {
    const graph = trailing('>a >b', { delays: { b: 5 } }).addNode('c', ({ trail }) => ({ read: trail }));
    expect((await outcomeOf(graph.addEdge('b', 'c'))).state).toEqual({ trail: ['a', 'b'], read: ['b'] });
  });

  test('in any graph with loops, neither timing nor a replay changes what a node reads', async () => {
    const names = [...'abcde'];
    const some = fc.subarray(names, { maxLength: 3 });
    const nodes = fc.tuple(
      ...names.map(() => fc.record({ choices: fc.tuple(some, some), delay: fc.nat(3) })),
    );
    const holds = async (nodes) => {
      const run = async (pace) => {
        const graph = new StateGraph({ reducers: { reads: append } }).addRouter(START, names, () => [
          'a',
          'b',
        ]);
        for (const [index, { choices, delay }] of nodes.entries()) {
          const name = names[index];
          const note = ({ reads }) => sleep(pace(delay), { reads: [`${name}${reads.length}`] });
          graph.addNode(name, note, { maxVisits: 3 * 2 * names.length });
          graph.addRouter(name, choices.flat(), (_, { visits }) => choices[visits(name) - 1] ?? []);
        }
        const runner = runnerOf(graph.compile());
        const { id, status, state } = await runner.run({ reads: [] });
        expect([status, (await runner.get(id)).state]).toEqual(['done', state]);
        return state;
      };
      expect(await run((delay) => delay * 2)).toEqual(await run((delay) => 6 - delay * 2));
    };
    await fc.assert(fc.asyncProperty(nodes, holds), { seed: 1, numRuns: 25 });
  });

  test('a router can choose the first node, and reads the update of its own', async () => {
    const graph = new StateGraph()
      .addNode('double', ({ n }) => ({ n: n * 2 }), { maxVisits: 9 })
      .addRouter(START, ['double', END], ({ n }) => (n > 0 ? 'double' : END))
      .addRouter('double', ['double', END], ({ n }) => (n < 8 ? 'double' : END));
    expect((await outcomeOf(graph, { n: 1 })).state).toEqual({ n: 8 });
    expect((await outcomeOf(graph, { n: 0 })).state).toEqual({ n: 0 });
  });

  test('a loop that passes its bound ends the run', async () => {
    const result = await outcomeOf(
      trailing('>a', { maxVisits: { a: 3 } }).addRouter('a', ['a', END], () => 'a'),
    );
    expect(result).toMatchObject({ status: 'limit', state: { trail: ['a', 'a', 'a'] } });
    expect(result.text).toContain('"a" has run 3 times');
  });

  test('in any graph without loops each node runs once, after its sources, whatever the timing', async () => {
    const names = [...'abcdef'];
    const possible = names.flatMap((from, index) => names.slice(index + 1).map((to) => `${from}>${to}`));
    const delays = fc.record(Object.fromEntries(names.map((name) => [name, fc.nat(3)])));
    const holds = async (edges, delays) => {
      const all = [...names.map((name) => `>${name}`), ...edges].join(' ');
      const trail = await trailOf(trailing(all, { delays }));
      expect([...trail].sort()).toEqual(names);
      for (const [from, , to] of edges) expect(trail.indexOf(from)).toBeLessThan(trail.indexOf(to));
      expect(trail).toBe(await trailOf(trailing(all)));
    };
    await fc.assert(fc.asyncProperty(fc.subarray(possible), delays, holds), { seed: 1, numRuns: 25 });
  });

  test('a chain of 5,000 nodes compiles and runs', async () => {
    const graph = new StateGraph();
    for (let n = 0; n < 5000; n++)
      graph.addNode(`n${n}`, () => ({ n })).addEdge(n ? `n${n - 1}` : START, `n${n}`);
    expect((await outcomeOf(graph, {})).state).toEqual({ n: 4999 });
  });

  test('a loop that never waits can be cancelled', async () => {
    const graph = single(() => {})
      .addNode('b', () => {}, { maxVisits: 1e9 })
      .addEdge('a', 'b');
    const runner = runnerOf(graph.addRouter('b', ['b', END], () => 'b').compile());
    const controller = new AbortController();
    const run = runner.run({}, controller);
    for await (const { visit } of run) if (visit === 2) setTimeout(() => controller.abort());
    expect((await run).status).toBe('cancelled');
  });
});

describe('state', () => {
  test.each([
    ['one step', '>a >b', 'a'],
    ['different steps', '>a >c c>b', 'a'],
  ])('two branches cannot write one key in %s', async (_, edges) => {
    const { status, text } = await outcomeOf(trailing(edges, { writes: { a: { k: 1 }, b: { k: 2 } } }));
    expect([status, text]).toEqual([
      'failed',
      expect.stringContaining('"a" and "b" run side by side, and both write "k"'),
    ]);
  });

  test('a join may overwrite what its branches wrote', async () => {
    const writes = { a: { k: 1 }, j: { k: 2 } };
    expect((await outcomeOf(trailing('>a >b a>j b>j', { writes }))).state.k).toBe(2);
  });

  test('a list starts empty, and is never added to itself', async () => {
    const options = { reducers: { valueOf: append } };
    expect(
      (
        await outcomeOf(
          single(() => ({ valueOf: 'hi' }), options),
          {},
        )
      ).state.valueOf,
    ).toEqual(['hi']);
    const spreading = single((state) => ({ ...state, n: 1 }), options);
    expect((await outcomeOf(spreading, { valueOf: [1] })).text).toContain('would add again');
  });

  test('the journal keeps updates, not states', async () => {
    const runner = runnerOf(trailing('>a a>b').compile());
    const events = await runner.history((await runner.run({ trail: [], big: 'x' })).id);
    const updates = events.filter(({ type }) => type === 'node_finished').map(({ update }) => update);
    expect(updates).toEqual([{ trail: ['a'] }, { trail: ['b'] }]);
  });

  const circle = {};
  circle.self = circle;
  test.each([
    [() => ({ when: [new Date()] }), 'update.when[0] is of type Date'],
    [() => ({ n: Number.NaN }), 'update.n is NaN'],
    [() => circle, 'update.self is circular'],
    [() => 'text', 'must return an object'],
    [({ trail }) => void trail.push('x'), 'not extensible'],
  ])('what could not be resumed is refused: %s', async (run, message) => {
    expect(await outcomeOf(single(run))).toMatchObject({
      status: 'failed',
      text: expect.stringContaining(message),
    });
  });

  test('a schema fills in defaults, and checks the input, each update and the end', async () => {
    const schema = z.object({ n: z.number(), tags: z.array(z.string()).max(1).default(['t']) });
    const run = (update, input = { n: 1 }) =>
      outcomeOf(
        single(() => update, { schema, reducers: { tags: append } }),
        input,
      );
    expect((await run({ n: 2 })).state).toEqual({ n: 2, tags: ['t'] });
    await expect(run({}, { n: 'one' })).rejects.toThrow(/The input is not valid:\n- n: /);
    expect((await run({ n: 'two' })).text).toContain('Node "a": Its value for "n" is not valid');
    expect((await run({ m: 2 })).text).toContain('no key "m". Its keys are: n, tags');
    expect((await run({ tags: ['u'] })).text).toContain('The final state is not valid');
  });

  test('a node that throws lets other branches finish, and a retry runs only what is left', async () => {
    const error = new Error('No luck.');
    const flaky = vi.fn().mockRejectedValueOnce(error).mockResolvedValue({ a: 1 });
    const slow = vi.fn(() => sleep(10, { b: 2 }));
    const runner = runnerOf(single(flaky).addNode('b', slow).addEdge(START, 'b').compile());
    const failed = await runner.run({});
    expect(failed).toMatchObject({ status: 'failed', text: 'Node "a": No luck.', cause: error });
    await expect(runner.run({}, { id: failed.id })).rejects.toThrow('already');
    expect(await runner.retry(failed.id)).toMatchObject({ status: 'done', state: { a: 1, b: 2 } });
    expect(slow).toHaveBeenCalledOnce();
  });
});

describe('shape', () => {
  test.each([
    [trailing('>a').addEdge('a', 'typo'), 'There is no node "typo". The nodes are: a.'],
    [trailing('>a b>c'), /START to "b".*START to "c"/s],
    [trailing('a>b'), 'Nothing leaves START'],
    [trailing('>a a>b').addRouter('b', ['a', END], () => END), 'The loop a → b → a has no bound'],
    [trailing('>a a>b b>a', { maxVisits: { a: 2 } }), 'The loop a → b → a has no way out'],
    [trailing('>a a>b', { maxVisits: { a: 2 } }).addRouter('b', ['a', 'b'], () => 'a'), 'b → b has no bound'],
    [trailing('>a').addNode('a', () => {}), 'The name "a" is taken'],
    [trailing('>a', { maxVisits: { a: Number.POSITIVE_INFINITY } }), 'a whole number above zero'],
    [trailing('>a').addWorker('w', { module: './w.js' }).addEdge('a', 'w'), 'import.meta.url'],
  ])('a fault is named at compile time: %#', (graph, message) => {
    expect(() => graph.compile()).toThrow(message);
  });

  test('a router cannot leave its targets', async () => {
    expect((await outcomeOf(trailing('>a').addRouter('a', [END], () => 'a'))).text).toContain('chose "a"');
  });

  test('an async router is told what to do instead', async () => {
    const graph = trailing('>a').addRouter('a', [END], async () => END);
    expect((await outcomeOf(graph)).text).toContain('Its router is async');
  });

  test('it is drawn with its routers and bounds', () => {
    const graph = trailing('>a a>b', { maxVisits: { a: 3 } }).addRouter('b', ['a', END], () => END);
    expect(graph.compile().toMermaid().split('\n  ').slice(1)).toEqual([
      ...['n0(["start"])', 'n1["a (at most 3×)"]', 'n2["b"]', 'n3(["end"])'],
      ...['n0 --> n1', 'n1 --> n2', 'n2 -.-> n1', 'n2 -.-> n3'],
    ]);
  });
});
