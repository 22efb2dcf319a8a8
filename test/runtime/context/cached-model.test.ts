import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { cachedModel } from '../../../src/runtime/context/cached-model.js';

async function keyOf(parts) {
  let key: unknown;
  const cache = {
    get: async (asked) => {
      key = asked;
    },
  };
  const model = cachedModel({ id: 'test/model', generate: async () => ({ calls: [] }) }, cache);
  await model.generate(
    { system: '', tools: [], messages: [], ...parts },
    { signal: new AbortController().signal },
  );
  return key;
}

test('long texts that differ at all have different keys, and equal ones the same', async () => {
  const long = 'word '.repeat(100);
  const texts = [long, `${long}.`, `${long}\ud800`, `${long}\ud801`, `#${hash('sha256', long, 'base64url')}`];

  const keys = await Promise.all(
    [...texts, long].map((text) => keyOf({ messages: [{ role: 'user', text }] })),
  );

  expect(new Set(keys).size).toBe(texts.length);
  expect(keys.at(-1)).toBe(keys[0]);
});

test('a request that must be answered with a call does not share the key of one that need not', async () => {
  expect(await keyOf({ mustCall: ['read'] })).not.toBe(await keyOf({}));
});
