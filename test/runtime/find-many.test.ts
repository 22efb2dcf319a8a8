import fc from 'fast-check';
import { expect, test } from 'vitest';
import { finderOf } from '../../src/runtime/find-many.js';

test('finds just what a search for each would', () => {
  // "á" and "a" share the bits that a probe reads.
  const word = fc.string({ unit: fc.constantFrom('a', 'b', 'á', '😀'), minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(fc.array(word), fc.array(fc.oneof(word, fc.nat())), (wanted, parts) => {
      const text = parts
        .map((part) => (typeof part === 'string' ? part : wanted[part % wanted.length]))
        .join('');
      expect(finderOf(wanted)(text)).toEqual(wanted.flatMap((each, at) => (text.includes(each) ? at : [])));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
