import { expect, onTestFinished, test, vi } from 'vitest';
import { teller } from '../../src/cli/commands/tell.js';

test('a server repeats a message only after a minute', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const logged = [];
  const tell = teller({ log: { warn: (message) => logged.push(message) } }, { logLevel: 'error' });
  for (const message of ['Down.', 'Down.', 'Other.', 'Other.']) tell(message);
  vi.advanceTimersByTime(60_000);
  tell('Other.');
  expect(logged).toEqual(['Down.', 'Other.', 'Other.']);
});
