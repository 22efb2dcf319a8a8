import fc from 'fast-check';
import stringWidth from 'string-width';
import { beforeAll, describe, expect, it } from 'vitest';
import { applyKey, bufferOf } from '../../src/ui/editor/buffer.js';
import { editorWindow, moveRow } from '../../src/ui/editor/layout.js';
import { previewDocument } from '../../src/ui/review/preview.js';
import { takeCaret } from '../../src/ui/terminal/caret.js';
import { rowsFrom, START } from '../../src/ui/text/blocks.js';
import { GrowingMarkdown, loadMarkdown } from '../../src/ui/text/growing-markdown.js';
import { wrap } from '../../src/ui/text/rows.js';
import { style } from '../../src/ui/text/style.js';
import { graphemes, unstyled, widthOf } from '../../src/ui/text/width.js';

const SEEDED = { seed: 7, numRuns: 200 };
const PIECES = ['a', 'word', ' ', ' ', '\n', '\t', '界', '👩‍👩‍👧', 'e\u0301', '🇸🇪', '─', '✓'];
const text = (maxLength = 60) =>
  fc.array(fc.constantFrom(...PIECES), { maxLength, size: 'max' }).map((parts) => parts.join(''));
const width = fc.integer({ min: 6, max: 40 });
const segments = (whole) => Array.from(new Intl.Segmenter().segment(whole), ({ segment }) => segment);

describe('text', () => {
  it('takes no shortcut that changes a width', () => {
    const characters = Array.from({ length: 0x2900 }, (_, code) => String.fromCharCode(code));
    expect(characters.filter((character) => widthOf(character) !== stringWidth(character))).toEqual([]);
  });

  it('takes no shortcut that splits a grapheme', () => {
    const split = [];
    for (const [from, to] of [
      [0x20, 0x4e10],
      [0xabf0, 0xac40],
      [0xd790, 0xd7ff],
      [0xfe00, 0xffff],
      [0x1f1e0, 0x1f660],
    ]) {
      for (let code = from; code < to; code++) {
        const sample = `a${String.fromCodePoint(code, code)}界`;
        if (graphemes(sample).length !== segments(sample).length) split.push(code);
      }
    }
    expect(split).toEqual([]);
  });

  it('finds the same graphemes in windows as in one piece', () => {
    fc.assert(
      fc.property(text(400), (whole) => void expect(graphemes(whole)).toEqual(segments(whole))),
      SEEDED,
    );
  });

  it('wraps within the width, and loses only spaces', () => {
    const property = fc.property(text(), text(), width, fc.boolean(), (plain, bold, cells, atWords) => {
      const rows = wrap(plain + style.bold(bold), cells, atWords);
      expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(cells);
      expect(unstyled(rows.join('')).replace(/\s/g, '')).toBe((plain + bold).replace(/\s/g, ''));
    });
    fc.assert(property, SEEDED);
  });
});

describe('the buffer', () => {
  const names = [
    'left',
    'right',
    'alt+b',
    'alt+f',
    'home',
    'end',
    'backspace',
    'delete',
    'ctrl+w',
    'ctrl+k',
    'ctrl+u',
    'ctrl+y',
    'alt+d',
    'up',
    'down',
  ];

  it('keeps its cursor between graphemes, and its caret in the window', () => {
    const property = fc.property(text(), fc.array(fc.constantFrom(...names)), width, (start, keys, cells) => {
      let buffer = bufferOf(start);
      for (const name of keys) {
        buffer =
          applyKey(buffer, { name, text: '' }) ?? moveRow(buffer, cells, name === 'up' ? -1 : 1) ?? buffer;
        const halves = [buffer.text.slice(0, buffer.cursor), buffer.text.slice(buffer.cursor)];
        expect(halves.flatMap(segments)).toEqual(segments(buffer.text));
        const { rows, caret } = takeCaret(editorWindow(buffer, cells, 3).rows);
        expect(rows.length).toBeLessThanOrEqual(3);
        expect(caret.column).toBeLessThan(cells);
      }
    });
    fc.assert(property, SEEDED);
  });
});

describe('Markdown', () => {
  beforeAll(loadMarkdown);
  const blocks = [
    '# Title',
    'Some **bold** 界 words in a row',
    '- a\n- b\n  - c',
    '1. one',
    '2. two',
    '```ts\nlet a;\n\nlet b;\n```',
    '> quote',
    '| a | b |\n|-|-|\n| one two three | 界界界界 |',
    '---',
    '    indented',
  ];
  const source = fc
    .array(fc.tuple(fc.constantFrom(...blocks), fc.constantFrom('\n', '\n\n', '\r\n\r\n')))
    .map((parts) => parts.flat().join(''));

  it('shows every line of long code while it grows', () => {
    const lines = Array.from({ length: 70 }, (_, index) => `let v${index};`);
    const growing = new GrowingMarkdown(40);
    for (let count = 1; count <= lines.length; count++) {
      const shown = lines.slice(0, count);
      const rows = growing.rows(['```ts', ...shown].join('\n'), true);
      expect(rows.map((row) => unstyled(row).trim())).toEqual(shown);
    }
  });

  it('comes out the same, within the width, however it was streamed', () => {
    const property = fc.property(
      source,
      fc.integer({ min: 1, max: 20 }),
      fc.integer({ min: 12, max: 60 }),
      (whole, step, cells) => {
        const growing = new GrowingMarkdown(cells);
        for (let end = step; end < whole.length; end += step) growing.rows(whole.slice(0, end), true);
        const rows = growing.rows(whole);
        expect(rows).toEqual(new GrowingMarkdown(cells).rows(whole));
        expect(rows.filter((row) => stringWidth(row) > cells)).toEqual([]);
      },
    );
    fc.assert(property, SEEDED);
  });
});

describe('a diff', () => {
  const shown = (diff) => {
    const document = previewDocument({ detail: { kind: 'diff', text: diff } });
    return { rows: rowsFrom(document.at(30), START, 1000), sections: document.sections };
  };

  it('numbers every line of a long hunk, past removed ones', () => {
    const numbers = Array.from({ length: 120 }, (_, index) => index + 1);
    const { rows } = shown(
      `--- a/f\n+++ b/f\n@@ -1,120 +1,120 @@\n${numbers.map((n) => `-old\n+new ${n}\n`).join('')}`,
    );
    expect(rows.slice(1).map((row) => unstyled(row).trim())).toEqual(
      numbers.flatMap((n) => ['- old', `${n} + new ${n}`]),
    );
  });

  it('takes no removed line for a heading, and folds long lines', () => {
    const { rows, sections } = shown(
      `--- a/q.sql\n+++ b/q.sql\n@@ -7,1 +7,1 @@\n--- note\n+++ ${'x'.repeat(30)}\x1b\n`,
    );
    expect(sections).toHaveLength(1);
    expect(rows.slice(1).map(unstyled)).toEqual([
      '    - -- note',
      `  7 + ++ ${'x'.repeat(21)}`,
      `      ${'x'.repeat(9)}\\x1b`,
    ]);
  });

  it('is shown as it is when it cannot be read', () => {
    expect(shown('--- a\n+++ b\n@@ -1,5 +1,5 @@\n+only\n?').rows).toContain('+only');
  });
});

it('wraps one very long line in another script', () => {
  expect(wrap('привет 世界 '.repeat(20_000), 24)).toHaveLength(10_000);
});
