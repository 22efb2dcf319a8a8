import { InputError } from '../runtime/errors.js';

const LINE_FEED = 10;

/** A stream's lines. `readline` has no limit, and so holds a file with no line ends until memory runs out. */
export async function* linesOf(
  input: AsyncIterable<Buffer>,
  megabytes: number,
  remedy: string,
): AsyncGenerator<string> {
  let held: Buffer[] = [];
  let size = 0;
  const lines = (): string[] =>
    Buffer.concat(held)
      .toString()
      .replace(/\r$/, '')
      .split(/\r\n?|\n/);
  for await (const chunk of input) {
    const end = chunk.lastIndexOf(LINE_FEED);
    if (end >= 0) {
      held.push(chunk.subarray(0, end));
      yield* lines();
      held = [];
      size = 0;
    }
    held.push(chunk.subarray(end + 1));
    size += chunk.length - end - 1;
    if (size > megabytes * 1e6)
      throw new InputError(`A line is over the limit of ${megabytes} MB. ${remedy}`);
  }
  if (size > 0) yield* lines();
}
