import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { cachedModel } from '../../../src/runtime/context/cached-model.js';

test('long texts that differ at all have different keys, and equal ones the same', async () => {
  const keys = [];
  const cache = { get: async (key) => void keys.push(key), set: async () => {} };
  const model = cachedModel({ id: 'test/model', generate: async () => ({ calls: [] }) }, cache);
  const long = 'word '.repeat(100);
  const texts = [long, `${long}.`, `${long}\ud800`, `${long}\ud801`, `#${hash('sha256', long, 'base64url')}`];

  for (const text of [...texts, long]) {
    const request = { system: '', tools: [], messages: [{ role: 'user', text }] };
    await model.generate(request, { signal: new AbortController().signal });
  }

  expect(new Set(keys).size).toBe(texts.length);
  expect(keys.at(-1)).toBe(keys[0]);
});
