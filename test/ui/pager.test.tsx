import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { visibleText } from '../../src/runtime/text.js';
import { InkHost } from '../../src/ui/components/ink-host.js';
import { Pager } from '../../src/ui/components/pager.js';
import { previewDocument } from '../../src/ui/review/preview.js';
import { rowsFrom, START } from '../../src/ui/text/blocks.js';
import { unstyled, widthOf } from '../../src/ui/text/width.js';

const SEEDED = { seed: 9, numRuns: 25, endOnFailure: true };
const PIECES = [
  'word',
  ' ',
  '\t',
  '患者',
  '👩‍👩‍👧',
  'e\u0301',
  '\x1b[2J',
  '\x1b[8m',
  '\r!',
  '\u202e',
  '-- ',
  '++ ',
  '@@',
];
const line = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 25, size: 'max' });
const files = fc.array(fc.array(line, { minLength: 1, maxLength: 20, size: 'max' }), {
  minLength: 1,
  maxLength: 3,
});
const size = fc.record({ columns: fc.integer({ min: 30, max: 100 }), rows: fc.integer({ min: 3, max: 30 }) });

/** Each line starts with a mark of its own. */
const marked = (texts) => texts.map((lines, file) => lines.map((text, at) => `<${file}.${at}>${text}`));
const bare = (text) => unstyled(text).replace(/\s/g, '');

function documentOf(texts) {
  const patches = texts.map((lines, file) =>
    createTwoFilesPatch('/dev/null', `b/file${file}`, '', `${lines.join('\n')}\n`),
  );
  return previewDocument({ summary: ['Adds files'], detail: { kind: 'diff', text: patches.join('') } });
}

it('lays out every line of a diff whole, numbered and within the width', () => {
  const property = fc.property(files.map(marked), size, (texts, { columns }) => {
    const rows = rowsFrom(documentOf(texts).at(columns), START, Number.POSITIVE_INFINITY);
    expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(columns);
    const shown = bare(rows.join(''));
    for (const lines of texts)
      expect(shown).toContain(bare(lines.map((text, at) => `${at + 1}+${visibleText(text)}`).join('')));
  });
  fc.assert(property, SEEDED);
});

it('skips no line between the pages, even when the window changes', () => {
  const property = fc.property(files.map(marked), size, size, fc.nat(12), (texts, before, after, turn) => {
    const document = documentOf(texts);
    const host = new InkHost({ changed() {}, failed: expect.unreachable });
    const seen = [];
    for (let page = 0; page < 400; page++) {
      const window = page < turn ? before : after;
      const draw = () => host.render(<Pager document={document} height={window.rows} />, window);
      draw();
      seen.push(...host.rows.map(unstyled));
      if (!/\d% ─$/.test(seen.at(-1))) break;
      if (page !== turn - 1) host.press({ name: 'pagedown', text: '' });
    }
    const marksIn = (lines) => new Set(lines.join('').match(/<\d\.\d+>/g));
    expect(marksIn(seen)).toEqual(marksIn(texts.flat()));
  });
  fc.assert(property, SEEDED);
});
