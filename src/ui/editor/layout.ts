import { withCaret } from '../terminal/caret.js';
import { breakLine, graphemes, type Span, widthOf, withoutTabs } from '../text/width.js';
import { lineEnd, lineStart, type TextBuffer } from './buffer.js';

/** Of an endless line, only the blocks beside the cursor's are laid out. One holds more than a screen. */
const BLOCK_LENGTH = 15_000;

/** The rows within `reach` lines of the cursor, so that a long text costs no more than a short one. */
function rowsNear(buffer: TextBuffer, width: number, reach: number): { spans: Span[]; current: number } {
  const { text, cursor } = buffer;
  let from = lineStart(buffer);
  let to = lineEnd(buffer);
  for (let step = 0; step < reach; step++) {
    if (from > 0) from = lineStart({ text, cursor: from - 1 });
    if (to < text.length) to = lineEnd({ text, cursor: to + 1 });
  }
  const block = Math.floor(cursor / BLOCK_LENGTH);
  from = Math.max(from, (block - 1) * BLOCK_LENGTH);
  to = Math.min(to, (block + 2) * BLOCK_LENGTH);
  const spans = text
    .slice(from, to)
    .split('\n')
    .flatMap((line) => {
      const offset = from;
      from += line.length + 1;
      // Two cells stay free: for a space that ends a row, and for the caret after it.
      return breakLine(line, Math.max(2, width - 2), true).map(({ start, end }) => ({
        start: start + offset,
        end: end + offset,
      }));
    });
  return { spans, current: spans.findLastIndex(({ start }) => start <= cursor) };
}

interface EditorWindow {
  rows: string[];
  moreAbove: boolean;
  moreBelow: boolean;
}

/** At most `height` rows around the cursor, with the caret marked. */
export function editorWindow(buffer: TextBuffer, width: number, height: number): EditorWindow {
  const { text, cursor } = buffer;
  const { spans, current } = rowsNear(buffer, width, height);
  const top = Math.max(0, Math.min(current - Math.floor(height / 2), spans.length - height));
  const shown = spans.slice(top, top + height);
  const rows = shown.map(({ start, end }, index) => {
    if (top + index !== current) return withoutTabs(text.slice(start, end));
    const [under = ' ', ...rest] = graphemes(withoutTabs(text.slice(cursor, end)));
    return withoutTabs(text.slice(start, cursor)) + withCaret(under) + rest.join('');
  });
  return { rows, moreAbove: shown[0]?.start !== 0, moreBelow: shown.at(-1)?.end !== text.length };
}

/** One row up or down, as it is shown. Nothing, past the first or the last. */
export function moveRow(buffer: TextBuffer, width: number, by: 1 | -1): TextBuffer | undefined {
  const { spans, current } = rowsNear(buffer, width, 1);
  const target = spans[current + by];
  if (!target) return undefined;
  let cells = widthOf(withoutTabs(buffer.text.slice(spans[current]?.start, buffer.cursor)));
  let cursor = target.start;
  const parts = graphemes(buffer.text.slice(target.start, target.end));
  // The end of a folded row is the start of the next.
  if (spans[current + by + 1]?.start === target.end) parts.pop();
  for (const part of parts) {
    cells -= widthOf(withoutTabs(part));
    if (cells < 0) break;
    cursor += part.length;
  }
  return { ...buffer, cursor };
}
