// Finds places in JSON text one level at a time: a syntax tree of a large module costs ten times its `JSON.parse`.

const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

export interface Span {
  start: number;
  end: number;
}

/** An item of a list, or a property from its key to the end of its value. */
export interface Member extends Span {
  key: string | number;
  value: Span;
}

/** Of any text, before it is parsed. `values` may count an empty list or object twice. */
export function measureJson(text: string): { depth: number; values: number; keys: number } {
  const size = { depth: 0, values: 1, keys: 0 };
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    if (code === QUOTE) at = closingQuote(text, at);
    else if (code === COLON) size.keys++;
    else if (code === COMMA) size.values++;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth = Math.max(0, depth - 1);
    else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      size.values++;
      size.depth = Math.max(size.depth, ++depth);
    }
  }
  return size;
}

/** The part from `start` to `end` without the white space, or byte order mark, around it. */
export function spanOf(text: string, start = 0, end = text.length): Span {
  const part = text.slice(start, end);
  return { start: end - part.trimStart().length, end: start + part.trimEnd().length };
}

/** What the value at `span` holds. The text must be valid JSON. */
export function membersOf(text: string, span: Span): Member[] {
  const members: Member[] = [];
  if (!'[{'.includes(text.charAt(span.start))) return members;
  let from = span.start + 1;
  let colon = 0;
  const add = (to: number): void => {
    const whole = spanOf(text, from, to);
    if (whole.start >= whole.end) return;
    const key = colon ? (JSON.parse(text.slice(from, colon)) as string) : members.length;
    members.push({ ...whole, key, value: colon ? spanOf(text, colon + 1, to) : whole });
    from = to + 1;
  };
  for (let at = from, depth = 0; at < span.end - 1; at++) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    if (code === QUOTE) at = closingQuote(text, at);
    else if (code === OPEN_LIST || code === OPEN_OBJECT) depth++;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (depth === 0 && code === COLON) colon = at;
    else if (depth === 0 && code === COMMA) add(at);
  }
  add(span.end - 1);
  return members;
}

function closingQuote(text: string, opening: number): number {
  let at = opening + 1;
  for (; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) break;
    if (code === BACKSLASH) at++;
  }
  return at;
}
