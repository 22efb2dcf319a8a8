import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cachedModel } from '../../src/runtime/context/cached-model.js';
import { openResponseCache } from '../../src/stores/response-cache.js';
import { tempFolder } from '../support/temp.js';

const REPLY = { text: 'PRIVATE reply', calls: [], finish: 'stop', usage: { input: 9, output: 3 }, cost: 0.5 };

function setUp({ file = join(tempFolder(), 'responses.db'), limits, ...model } = {}) {
  const cache = openResponseCache(file, limits);
  onTestFinished(() => cache.close());
  const generate = vi.fn(async () => REPLY);
  const cached = cachedModel({ id: 'test/model', generate, ...model }, cache, (text) =>
    text.replace('hunter22', ''),
  );
  const onText = vi.fn();
  const ask = (text = 'Hello', more = {}) =>
    cached.generate(
      { system: '', tools: [], messages: [{ role: 'user', text }], ...more },
      { signal: new AbortController().signal, onText, onWarning() {} },
    );
  return { file, cache, generate, onText, ask };
}

test('a hit is free, marked and streamed, after a restart too', async () => {
  const { ask, file, cache } = setUp();
  expect(await ask()).toEqual(REPLY);
  await cache.close();
  const later = setUp({ file });
  expect(await later.ask()).toEqual({ ...REPLY, usage: { input: 0, output: 0 }, cost: 0, cached: true });
  expect(later.onText.mock.calls).toEqual([[REPLY.text]]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('any difference in the model, its settings or the request misses', async () => {
  const { ask, file } = setUp();
  await ask();
  const replies = [
    await ask('Hello '),
    await ask('Hello', { system: 'Be brief.' }),
    await ask('Hello', { tools: [{ name: 'a', description: '', parameters: {} }] }),
    await setUp({ file, id: 'test/other' }).ask(),
    await setUp({ file, settings: { url: 'http://b.test' } }).ask(),
  ];
  expect(replies).toEqual(Array(5).fill(REPLY));
});

test.each([
  { text: ' ' },
  { text: 'hunter22' },
  { finish: 'length' },
  { finish: 'refused' },
  { calls: [{ name: 'a', args: '{"cut' }] },
])('a reply with %j is not kept', async (fault) => {
  const { ask, generate } = setUp();
  generate.mockResolvedValueOnce({ ...REPLY, ...fault });
  await ask();
  expect(await ask()).toEqual(REPLY);
});

test('the oldest go past its size, and all past its age', async () => {
  const { ask } = setUp({ limits: { bytes: 1000, days: 1 } });
  for (let n = 0; n < 20; n++) await ask(`${n}`);
  expect([(await ask('19')).cached, (await ask('0')).cached]).toEqual([true, undefined]);
  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  onTestFinished(() => vi.useRealTimers());
  expect((await ask('19')).cached).toBeUndefined();
});

test('clearing leaves no text, not even of a call that another process has under way', async () => {
  const { ask, file, generate } = setUp();
  await ask();
  generate.mockImplementationOnce(async () => {
    await setUp({ file }).cache.clear();
    return REPLY;
  });
  await ask('Slow');
  const files = readdirSync(dirname(file)).map((name) => readFileSync(join(dirname(file), name)));
  expect(Buffer.concat(files).includes('PRIVATE')).toBe(false);
});

test('a damaged file is replaced, and one that cannot be opened is passed by', async () => {
  const { ask, file } = setUp();
  writeFileSync(file, 'not a database '.repeat(99));
  await ask();
  expect((await ask()).cached).toBe(true);
  expect(await setUp({ file: join(file, 'below') }).ask()).toEqual(REPLY);
});
