import { expect, test } from 'vitest';
import { readPace } from '../../src/providers/read-pace.js';

/** Reads tokens that arrive at these times, as soon as the pace allows. */
function follow(arrivals, bytesEach = 200) {
  const pace = readPace();
  let [due, reads, longestDelay] = [0, 0, 0];
  for (let next = 0; next < arrivals.length; reads++) {
    const now = Math.max(due, arrivals[next]);
    longestDelay = Math.max(longestDelay, now - arrivals[next]);
    const first = next;
    while (arrivals[next] <= now) next++;
    due = pace((next - first) * bytesEach, now);
  }
  return { reads, longestDelay };
}

const every = (milliseconds, count) => Array.from({ length: count }, (_, at) => at * milliseconds);

test('a slow stream never waits, even when a stall bunches its tokens', () => {
  const stalled = every(50, 400).map((time) => (time >= 5000 && time < 5990 ? 5990 + time / 1000 : time));
  expect(follow(stalled)).toEqual({ reads: 400, longestDelay: 0 });
});

test('a fast stream is read about 25 times a second, and no token waits longer than that', () => {
  const { reads, longestDelay } = follow(every(2, 5000));
  expect(reads).toBeLessThan(290);
  expect(longestDelay).toBeLessThanOrEqual(40);
});

test('a stream of full reads never waits', () => {
  expect(follow(every(1, 1000), 65_536)).toEqual({ reads: 1000, longestDelay: 0 });
});
