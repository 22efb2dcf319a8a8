import { expect, test } from 'vitest';
import { oneLine } from '../../src/runtime/text.js';

test('puts text on one line, with nothing that drives a terminal', () => {
  expect(oneLine('  a\r\n\tb\x07 \x1b[31mc ')).toBe('a b c');
});

test('marks a cut, and never makes it inside a character', () => {
  expect(oneLine('abcde', 5)).toBe('abcde');
  expect(oneLine('abcdef', 5)).toBe('abcd…');
  expect(oneLine('abc😀ef', 5)).toBe('abc…');
});
