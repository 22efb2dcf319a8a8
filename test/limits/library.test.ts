import { expect, test } from 'vitest';
import { agent, InputError, START, StateGraph } from '../../src/library/index.js';
import { runnerOf } from '../support/library.js';

const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
const returning = (update) =>
  runnerOf(
    new StateGraph()
      .addNode('a', () => update)
      .addEdge(START, 'a')
      .compile(),
  );

test("a graph's input and updates nest 200 levels at most", async () => {
  expect((await returning({ b: nested(199) }).run({ a: nested(199) })).status).toBe('done');
  const refused = returning({}).run({ a: nested(100_000) });
  await expect(refused).rejects.toThrow(InputError);
  await expect(refused).rejects.toThrow(/^input\.a(\[0\]){11}… nests more than 200 levels deep\. Flatten it/);
  expect(await returning({ a: nested(100_000) }).run({})).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('nests more than 200 levels deep'),
  });
});

function streamForEver(onText) {
  while (true) onText('on and on '.repeat(1000));
}

const TOO_LONG = 'wrote over 4,000,000 characters in one reply';

test.each([
  ['streams for ever', streamForEver, TOO_LONG],
  ['writes too much at once', () => ({ text: 'x'.repeat(4_000_001) }), TOO_LONG],
  [
    'makes too many calls',
    () => ({ calls: Array(1001).fill({ name: 'a', args: {} }) }),
    'made over 1,000 calls',
  ],
  [
    'nests too deep',
    () => ({ calls: [{ name: 'a', args: nested(100_000) }] }),
    'made a call that nests more than 200',
  ],
])('a model that %s fails the run', async (_, reply, cause) => {
  const generate = async (_, { onText }) => ({ text: '', calls: [], finish: 'stop', ...reply(onText) });
  const runner = runnerOf(agent({ name: 'a', instructions: '', model: { id: 'mine/long', generate } }));
  expect(await runner.run('Go')).toMatchObject({
    status: 'failed',
    text: expect.stringContaining(`mine/long ${cause}`),
  });
});
