/** A stream is read no more often than it can be drawn. */
const READ_EVERY_MS = 40;
/** So many reads may come sooner: a short reply, or the tokens that a stall held up. */
const READS_AT_ONCE = 32;
/** A read of this size shows that data is waiting. */
export const FULL_READ_BYTES = 8192;

/**
 * Each read costs far more than a token does, so a fast stream's tokens are left to gather. A slow one never waits.
 * Hears the size and time of each read, and gives the time before which the next should not start.
 */
export function readPace(): (bytes: number, now: number) => number {
  let due = Number.NEGATIVE_INFINITY;
  return (bytes, now) => {
    if (bytes >= FULL_READ_BYTES) return now;
    due = Math.max(due, now - READS_AT_ONCE * READ_EVERY_MS) + READ_EVERY_MS;
    return due;
  };
}
