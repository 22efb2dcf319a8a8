import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainText } from '../../src/runtime/text.js';
import { PlainOutput } from '../../src/tools/bash/plain-output.js';

test('output is cleaned alike wherever its chunks end', () => {
  const piece = fc.constantFrom('word', '\n', '\r\n', '\r', '\x1b[31m', '\x1b[0m', '\x07', 'é');
  fc.assert(
    fc.property(fc.array(piece, { size: 'medium' }), fc.integer({ min: 1, max: 9 }), (pieces, size) => {
      const text = pieces.join('');
      const output = new PlainOutput();
      for (let at = 0; at < text.length; at += size) output.add(text.slice(at, at + size));
      expect([output.end(), output.received]).toEqual([plainText(text), text.length]);
    }),
    { seed: 1 },
  );
});
