import { expect, test } from 'vitest';

test('the caches of Python leave Ctrl+C to the front end', async () => {
  const before = process.listenerCount('SIGINT');
  await import('../../../src/tools/python/snapshot.js');
  await import('../../../src/tools/python/packages/packages.js');
  expect(process.listenerCount('SIGINT')).toBe(before);
});
