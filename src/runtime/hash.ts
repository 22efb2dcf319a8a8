import { hash } from 'node:crypto';

/** Sixteen hex digits that stand for a text in a file name or an id. */
export function shortHash(text: string): string {
  return hash('sha256', text).slice(0, 16);
}
