import { expect, onTestFinished, test, vi } from 'vitest';
import { liveOutput } from '../../src/tools/live-output.js';

function shownOf(...pieces) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const shown = [];
  const live = liveOutput((text) => shown.push(text));
  for (const piece of pieces) {
    live.add(piece);
    vi.runOnlyPendingTimers();
  }
  live.stop();
  return shown;
}

test('a line waits for its end', () => {
  expect(shownOf('one\ntw', 'o', '\nthree')).toEqual(['one\n', 'two\n']);
});

test('no part is shown of a line whose start was dropped', () => {
  expect(shownOf('x'.repeat(5000), 'secret', '\nnext\n')).toEqual(['next\n']);
});
