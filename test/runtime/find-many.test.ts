import fc from 'fast-check';
import { expect, test } from 'vitest';
import { finderOf } from '../../src/runtime/find-many.js';

test.each([1, 10, 24])('finds just what a search for each would, from a length of %i', (minLength) => {
  const word = fc.string({
    unit: fc.constantFrom('a', 'b', 'á', '😀'),
    minLength,
    maxLength: minLength + 11,
  });
  fc.assert(
    fc.property(fc.array(word), fc.array(fc.oneof(word, fc.nat())), (wanted, parts) => {
      const text = parts
        .map((part) => (typeof part === 'string' ? part : wanted[part % wanted.length]))
        .join('');
      expect(finderOf(wanted)(text)).toEqual(wanted.flatMap((each, at) => (text.includes(each) ? at : [])));
    }),
    { seed: 1, numRuns: 300 },
  );
});
