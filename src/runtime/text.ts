import { stripVTControlCharacters } from 'node:util';

// Control characters other than tab and newline, and the marks that reorder text.
const UNSAFE = /[^\P{Cc}\t\n]|[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a model, a tool or a file, with everything that could drive a terminal taken out. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/\r\n?/g, '\n').replace(UNSAFE, '');
}

/** The start of any text, made safe and put on one line. */
export function oneLine(text: string, longest = 1000): string {
  // Only the start of a huge text is looked at, with room for what is taken out.
  const line = plainText(text.slice(0, longest * 4))
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > longest ? `${line.slice(0, longest - 1).replace(/\p{Cs}$/u, '')}…` : line;
}

/** For what a person approves: nothing is hidden, so control characters show as escapes. */
export function visibleText(text: string): string {
  return text.replace(UNSAFE, (char) => {
    const code = char.charCodeAt(0);
    if (char === '\r') return '\\r';
    return code < 0x100
      ? `\\x${code.toString(16).padStart(2, '0')}`
      : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

/** Quoted text may be a web page's or a server's, which must not end its own block or pose as the user. */
export function withInertTags(text: string, names: readonly string[]): string {
  return text.replace(new RegExp(`<(?=[\\s/]*(${names.join('|')})\\b)`, 'gi'), '&lt;');
}

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? singular : plural}`;
}

/** Stands where a secret was. */
export const REDACTED = '[redacted]';
