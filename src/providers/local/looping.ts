const LEAST_REPEATS = 4;
/** A table's rule or a row of zeros repeats itself too, but not for this many tokens. */
const LEAST_LENGTH = 120;

/** Whether the reply ends in one passage over and over, which a small model never gets out of. */
export function isLooping(tokens: readonly number[]): boolean {
  for (let period = 1; period * LEAST_REPEATS <= tokens.length; period++) {
    const needed = Math.max(LEAST_LENGTH, period * LEAST_REPEATS);
    let length = period;
    while (length < needed && tokens.at(-1 - length) === tokens.at(-1 - length + period)) length++;
    if (length >= needed) return true;
  }
  return false;
}
