import sliceAnsi from 'slice-ansi';
import { style } from './style.js';
import { breakLine, STYLE_CODE, unstyled, widthOf, withoutTabs } from './width.js';

/** Styled text as rows of at most `width` cells. Each row opens and closes its own styles. */
export function wrap(text: string, width: number, atWords = true): string[] {
  return withoutTabs(text)
    .split('\n')
    .flatMap((line) => (widthOf(line) <= width ? line : wrapLine(line, Math.max(2, width), atWords)));
}

function wrapLine(line: string, width: number, atWords: boolean): string[] {
  const bare = unstyled(line);
  let hidden = 0;
  const codes = Array.from(line.matchAll(STYLE_CODE), ({ 0: code, index }) => {
    hidden += code.length;
    return { code, at: index + code.length - hidden };
  });
  // The latest code of each kind is all that a following row needs.
  const open = new Set<string>();
  let next = 0;
  return breakLine(bare, width, atWords).map(({ start, end }) => {
    const last = atWords && bare[end - 1] === ' ' ? end - 1 : end;
    let row = [...open].join('');
    let from = start;
    for (let found = codes[next]; found && found.at <= last; found = codes[++next]) {
      row += bare.slice(from, found.at) + found.code;
      from = found.at;
      open.delete(found.code);
      open.add(found.code);
    }
    return row + bare.slice(from, last) + (open.size > 0 ? '\x1b[0m' : '');
  });
}

/** Wraps `text` beside `lead`, with the following rows in line under it. */
export function hang(lead: string, text: string, width: number, atWords = true): string[] {
  const indent = ' '.repeat(widthOf(lead));
  return wrap(text, width - indent.length, atWords).map((row, index) => (index === 0 ? lead : indent) + row);
}

export function truncate(row: string, width: number): string {
  if (widthOf(row) <= width) return row;
  return width < 1 ? '' : `${sliceAnsi(row, 0, width - 1)}…`;
}

/** For paths, whose end says most. */
export function truncateStart(row: string, width: number): string {
  const extra = widthOf(row) - width;
  return extra <= 0 ? row : `…${sliceAnsi(row, extra + 1)}`;
}

export function pad(row: string, width: number): string {
  return row + ' '.repeat(Math.max(0, width - widthOf(row)));
}

/** `left` gives way to `right`. */
export function spread(left: string, right: string, width: number): string {
  const room = width - widthOf(right);
  return truncate(pad(truncate(left, right ? room - 2 : room), room) + right, width);
}

/** A horizontal line, with labels let into its ends. */
export function rule(width: number, left = '', right = ''): string {
  const end = right && ` ${right} ${style.dim('─')}`;
  const start = left && `${style.dim('─')} ${truncateStart(left, width - widthOf(end) - 4)} `;
  return truncate(start + style.dim('─'.repeat(Math.max(0, width - widthOf(start + end)))) + end, width);
}

/** Shows cells `from` to `to` of a row in inverse. */
export function highlight(row: string, from: number, to: number): string {
  return sliceAnsi(row, 0, from) + style.inverse(unstyled(sliceAnsi(row, from, to))) + sliceAnsi(row, to);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
