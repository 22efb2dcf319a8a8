import fc from 'fast-check';
import { expect, test } from 'vitest';
import { flowchartSvg } from '../../../src/studio/parts/mermaid-svg.js';
import { wordsIn } from '../../support/svg.js';

const SYNTAX = [
  '"]',
  '-->',
  '<b>',
  '<br>',
  '&lt;',
  '**',
  '~~',
  '\\n',
  '%%',
  ':::',
  '(',
  '{',
  '|',
  ';',
  '$&',
  '\n',
  'é',
  '表',
];

test('any label is drawn as its own text, in a picture that names nothing to fetch', () => {
  const label = fc.array(fc.oneof(fc.constantFrom(...SYNTAX), fc.string()), { maxLength: 12 });
  fc.assert(
    fc.property(label, (pieces) => {
      const text = `a${pieces.join('')}`;
      const svg = flowchartSvg({ nodes: [{ id: 'only', label: text }], edges: [] });
      expect(wordsIn(svg).map((words) => words.replace(/\s/g, ''))).toEqual([text.replace(/\s/g, '')]);
      expect(svg).not.toMatch(/@import|url\((?!#)/);
    }),
    { seed: 7, numRuns: 60 },
  );
});
