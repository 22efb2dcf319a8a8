import { applyKey, bufferOf } from '../editor/buffer.js';
import type { Key } from '../terminal/keys.js';
import type { Place } from '../text/blocks.js';
import { highlight } from '../text/rows.js';
import { unstyled, widthOf } from '../text/width.js';
import { type Item, isFoldable } from './items.js';
import { change } from './transcript.js';
import type { Viewport } from './viewport.js';

/** More than an expanded call shows. */
const LONGEST_DETAIL = 500_000;

/** Finds words in the transcript as they are typed, from the newest back. */
export class Search {
  buffer = bufferOf('');
  /** What to say when the last search found nothing. */
  miss = '';
  private match: Place | undefined;

  constructor(private readonly viewport: Viewport) {}

  press(key: Key): void {
    if (['enter', 'up', 'ctrl+r'].includes(key.name)) this.find(-1);
    else if (key.name === 'down') this.find(1);
    else {
      const { text } = this.buffer;
      this.buffer = applyKey(this.buffer, { ...key, text: key.text.replaceAll('\n', ' ') }) ?? this.buffer;
      if (this.buffer.text === text) return;
      this.match = undefined;
      this.find(-1);
    }
  }

  /** The row with each match in inverse. */
  mark(row: string): string {
    const bare = unstyled(row).toLowerCase();
    const { query } = this;
    let marked = row;
    for (let at = query ? bare.indexOf(query) : -1; at >= 0; at = bare.indexOf(query, at + query.length)) {
      const from = widthOf(bare.slice(0, at));
      marked = highlight(marked, from, from + widthOf(query));
    }
    return marked;
  }

  private get query(): string {
    return this.buffer.text.toLowerCase();
  }

  private find(by: 1 | -1): void {
    const { items } = this.viewport.layout;
    this.miss = '';
    if (this.query === '') return;
    for (let index = this.match?.index ?? items.length - 1; index >= 0 && index < items.length; index += by) {
      const from = this.match?.index === index ? this.match.row : undefined;
      const rows = this.matchingRows(index).filter((row) => from === undefined || (row - from) * by > 0);
      const row = rows.at(by > 0 ? 0 : -1);
      if (row === undefined) continue;
      this.match = { index, row };
      this.viewport.centre(this.match);
      return;
    }
    this.miss = this.match ? 'no more' : 'not found';
  }

  private matchingRows(index: number): number[] {
    const { layout } = this.viewport;
    const item = layout.items[index];
    // Reading the source first saves laying out every item.
    const source = item && sourceOf(item)?.toLowerCase();
    if (source !== undefined && !this.query.split(' ').every((word) => source.includes(word))) return [];
    const matches = (): number[] =>
      layout.rowsAt(index).flatMap((row, at) => (unstyled(row).toLowerCase().includes(this.query) ? at : []));
    const inSource = source?.includes(this.query);
    if (item && isFoldable(item) && inSource && matches().length === 0)
      change(item, { toggled: !layout.expanded });
    const found = matches();
    // The words may be split over two rows.
    return found.length === 0 && inSource ? [0] : found;
  }
}

function sourceOf(item: Item): string | undefined {
  if (item.kind === 'custom' || item.kind === 'plan') return undefined;
  if (item.kind !== 'tool') return item.text;
  const { title, summary = [], detail } = item.preview;
  return [title, ...summary, detail?.text.slice(0, LONGEST_DETAIL), item.output].join('\n');
}
