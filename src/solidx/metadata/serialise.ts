import { claimer } from '../group-by.js';
import { sameJson } from './json.js';
import { type Member, membersOf, type Span, spanOf } from './json-text.js';
import { type Entry, isRecord } from './types.js';

interface Source {
  text: string;
  indent: string;
  newline: string;
}

/** One member of the new object or array: kept from the `index`th old one, or new. */
interface Part {
  index?: number;
  render(margin: string | undefined): string;
}

/** The JSON text of `value`, in which everything that did not change keeps its bytes from `original`. */
export function serialise(value: unknown, original: string | null): string {
  if (original === null) return JSON.stringify(value, null, 2);
  const source = {
    text: original,
    indent: /\n([ \t]+)\S/.exec(original)?.[1] ?? '',
    newline: /\r?\n/.exec(original)?.[0] ?? '\n',
  };
  const root = spanOf(original);
  const before: unknown = JSON.parse(original.slice(root.start, root.end));
  return original.slice(0, root.start) + patch(source, root, before, value) + original.slice(root.end);
}

function patch(source: Source, span: Span, before: unknown, after: unknown): string {
  const { text } = source;
  if (sameJson(before, after)) return text.slice(span.start, span.end);
  const old = membersOf(text, span);
  let parts: Part[] = [];
  if (Array.isArray(before) && Array.isArray(after)) parts = arrayParts(source, old, before, after);
  if (isRecord(before) && isRecord(after)) parts = objectParts(source, old, before, after);
  const [first, second] = old;
  const last = old.at(-1);
  if (!first || !last || parts.length === 0) return fresh(source, after, marginAt(text, span.start));

  const opening = text.slice(span.start, first.start);
  const gapBefore = (index: number): string => text.slice(old[index - 1]?.end, old[index]?.start);
  const usualGap = second ? gapBefore(old.length - 1) : `,${opening.slice(1) || (source.indent && ' ')}`;
  const margin = /\n([ \t]*)$/.exec(usualGap)?.[1];
  // Unlike `join`, adding strings copies none of them, so the file is not copied once for each level.
  let result = '';
  for (const { index, render } of parts) {
    const gap = index ? gapBefore(index) : usualGap;
    result += (result === '' ? opening : gap) + render(margin);
  }
  return result + text.slice(last.end, span.end);
}

function arrayParts(source: Source, old: Member[], before: unknown[], after: unknown[]): Part[] {
  const claim = claimer([...before.keys()], (index) => identity(before[index]));
  return after.map((item) => {
    const index = claim(identity(item));
    if (index === undefined) return { render: (margin) => fresh(source, item, margin) };
    return { index, render: () => patch(source, old[index] as Member, before[index], item) };
  });
}

function objectParts(source: Source, old: Member[], before: Entry, after: Entry): Part[] {
  // Of a repeated key only the last counts, so the earlier ones stay as they are.
  const counting = new Map(old.map(({ key }, index) => [key, index]));
  const kept = old.flatMap(({ start, key, value }, index): Part[] => {
    if (!Object.hasOwn(after, key) || after[key] === undefined) return [];
    const wanted = (counting.get(key) === index ? after : before)[key];
    const head = source.text.slice(start, value.start);
    return [{ index, render: () => head + patch(source, value, before[key], wanted) }];
  });
  const added = Object.entries(after)
    .filter(([key, value]) => value !== undefined && !Object.hasOwn(before, key))
    .map(
      ([key, value]): Part => ({
        render: (margin) => `${JSON.stringify(key)}:${source.indent && ' '}${fresh(source, value, margin)}`,
      }),
    );
  return [...kept, ...added];
}

/** What makes an array's item the same item after an edit. */
function identity(item: unknown): string {
  if (!isRecord(item)) return JSON.stringify(item);
  return JSON.stringify([item.name ?? item.singularName, isRecord(item.attrs) && item.attrs.name]);
}

/** With no margin, the value shares a line with its neighbours. */
function fresh(source: Source, value: unknown, margin: string | undefined): string {
  if (margin === undefined) return JSON.stringify(value);
  return JSON.stringify(value, null, source.indent).replaceAll('\n', source.newline + margin);
}

function marginAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}
