import { plainText } from '../runtime/text.js';

const MESSAGE_MIB = 32;
export const MESSAGE_BYTES = MESSAGE_MIB * 1024 * 1024;
export const OVERSIZED = `It sent a message of over ${MESSAGE_MIB} MiB. Ask for less at a time.`;

/** A server's own words, as plain text of at most `limit` characters. */
export function bounded(text: string, limit: number): string {
  const plain = plainText(text.slice(0, limit * 2)).trim();
  return plain.length <= limit ? plain : `${plain.slice(0, limit - 1).toWellFormed()}…`;
}
