import { ModelError } from '../runtime/model.js';

/** A stream spends some 300 bytes on each token, so this is room for over 300,000. */
const LARGEST_MB = 100;
/** A line is held in memory until it ends. */
const LONGEST_LINE_MB = 16;
export const NEWLINE = 10;

/** Hears each read of one response, whatever it carries, and gives the error once there is too much. */
export function sizeGuard(server: string): (bytes: Uint8Array) => ModelError | undefined {
  let total = 0;
  let line = 0;
  const tooMuch = (what: string): ModelError =>
    new ModelError(
      `${server} sent over ${what}, and was stopped. Set max_output_tokens for the model, or check the server.`,
    );
  return (bytes) => {
    const end = bytes.lastIndexOf(NEWLINE);
    line = end < 0 ? line + bytes.length : bytes.length - end - 1;
    total += bytes.length;
    if (line > LONGEST_LINE_MB * 1e6) return tooMuch(`${LONGEST_LINE_MB} MB on one line of a reply`);
    return total > LARGEST_MB * 1e6 ? tooMuch(`${LARGEST_MB} MB in one reply`) : undefined;
  };
}
