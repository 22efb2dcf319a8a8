import fc from 'fast-check';
import { Lexer } from 'marked';
import { expect, test } from 'vitest';
import { blocksOf } from '../../../src/studio/parts/blocks.js';

const LINES = [
  '',
  '',
  '',
  'Some **words**',
  '# Title',
  '===',
  '- item',
  '12. item',
  '  more',
  '    code',
  '```',
  '> quote',
];
const line = fc.constantFrom(
  ...LINES,
  '| a | b |',
  '|---|---|',
  '<div>',
  '[link]',
  '[link]: https://example.com',
);

test('text that comes in pieces gives the blocks of the whole', () => {
  fc.assert(
    fc.property(
      fc.array(line, { maxLength: 40, size: 'max' }),
      fc.integer({ min: 1, max: 20 }),
      (lines, step) => {
        const text = lines.join('\n');
        let blocks = [];
        for (let end = 0; end < text.length + step; end += step)
          blocks = blocksOf(text.slice(0, end), blocks);
        expect(JSON.stringify(blocks)).toBe(JSON.stringify(Lexer.lex(text)));
      },
    ),
    { seed: 5, numRuns: 100 },
  );
});

test('its finished blocks are not read again', () => {
  const earlier = blocksOf('One\n\nTwo\n\nThree\n\nFo', []);
  expect(blocksOf('One\n\nTwo\n\nThree\n\nFour', earlier)[0]).toBe(earlier[0]);
});
