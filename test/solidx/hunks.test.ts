import { applyPatch, structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderDiff } from '../../src/solidx/changeset/diff.js';
import { hunksBetween } from '../../src/solidx/changeset/hunks.js';

const numbered = (count, period = count) => Array.from({ length: count }, (_, at) => `line ${at % period}`);
const edit = fc.record({
  at: fc.oneof(fc.nat(3000), fc.constantFrom(0, 399, 400, 401, 800, 2999)),
  removed: fc.constantFrom(0, 1, 5, 900),
  added: fc.constantFrom([], ['new'], ['', 'line 1'], ['\u00000'], numbered(30)),
});

function edited(lines, edits) {
  return edits.reduce((result, { at, removed, added }) => result.toSpliced(at, removed, ...added), lines);
}

test('the diff of any edit of a long file, however repetitive, has true line numbers and applies', () => {
  const cases = [
    fc.constantFrom(1, 7, 3000),
    fc.array(edit, { maxLength: 4 }),
    fc.constantFrom('\n', '\r\n'),
  ];
  const property = fc.property(...cases, (period, edits, newline) => {
    const lines = numbered(3000, period);
    const [before, after] = [lines, edited(lines, edits)].map((each) => each.join(newline));
    for (const { oldStart, newStart, lines: shown } of hunksBetween(before, after, 3)) {
      for (const [text, start, absent] of [
        [before, oldStart, '+'],
        [after, newStart, '-'],
      ]) {
        const own = shown.filter((line) => ![absent, '\\'].includes(line[0])).map((line) => line.slice(1));
        expect(own).toEqual(text.split('\n').slice(start - 1, start - 1 + own.length));
      }
    }
    if (after) expect(applyPatch(before, renderDiff({ files: [{ path: 'a', before, after }] }))).toBe(after);
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test('folding equal lines leaves the hunks as they would be without it', () => {
  const lines = numbered(5000);
  const edits = [4999, 2400, 1200, 1199, 0].map((at) => ({ at, removed: at % 2, added: ['new', 'lines'] }));
  const [before, after] = [lines, edited(lines, edits)].map((each) => `${each.join('\n')}\n`);
  const whole = structuredPatch('', '', before, after, '', '', { context: 3 });
  expect(hunksBetween(before, after, 3)).toEqual(whole.hunks);
});
