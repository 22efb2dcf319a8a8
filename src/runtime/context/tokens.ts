/** A little high for English prose and about right for JSON and code, so that a fitted prompt does fit. */
export const BYTES_PER_TOKEN = 3;

export function estimateTokens(value: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);
}
