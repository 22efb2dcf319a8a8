import { messageOf } from '../../runtime/errors.js';
import { oneLine } from '../../runtime/text.js';
import type { Blocks } from '../text/blocks.js';
import { GrowingMarkdown, isMarkdownLoaded, loadMarkdown } from '../text/growing-markdown.js';
import { style } from '../text/style.js';
import { foldedUserRows, noticeRows, planRows, toolRows, userRows } from './item-rows.js';
import { type Item, isFoldable, type ReplyItem } from './items.js';

/** A few screens' worth. */
const ITEMS_CACHED = 300;
/** Prose is hard to read in longer lines. */
const WIDEST_PROSE = 120;

interface Laid {
  key: string;
  rows: string[];
  markdown?: GrowingMarkdown | undefined;
}

/** The rows of each item, made when first looked at and kept for a while. */
export class Layout implements Blocks {
  /** Whether tool calls show their details, and long messages all their text. */
  expanded = false;
  private width = 0;
  private readonly cache = new Map<Item, Laid>();

  constructor(
    readonly items: readonly Item[],
    private readonly changed: () => void,
  ) {}

  get count(): number {
    return this.items.length;
  }

  resize(width: number): void {
    if (width !== this.width) this.cache.clear();
    this.width = width;
  }

  /** With the blank row that parts it from the item before. */
  rowsAt(index: number): string[] {
    const item = this.items[index];
    if (!item) return [];
    const joined = index === 0 || (item.kind === 'tool' && this.items[index - 1]?.kind === 'tool');
    const key = `${item.revision} ${joined} ${isFoldable(item) ? this.expanded : isMarkdownLoaded()}`;
    const known = this.cache.get(item);
    if (known?.key === key) return known.rows;

    const streams = item.kind === 'reply' && item.streaming;
    const markdown = streams ? (known?.markdown ?? this.newMarkdown()) : undefined;
    const own = this.layOrExplain(item, markdown);
    const rows = joined || own.length === 0 ? own : ['', ...own];
    this.cache.delete(item);
    this.cache.set(item, { key, rows, markdown });
    const [oldest] = this.cache.keys();
    if (oldest && this.cache.size > ITEMS_CACHED) this.cache.delete(oldest);
    return rows;
  }

  private get proseWidth(): number {
    return Math.min(this.width - 1, WIDEST_PROSE);
  }

  private newMarkdown(): GrowingMarkdown {
    return new GrowingMarkdown(this.proseWidth - 2);
  }

  private layOrExplain(item: Item, markdown: GrowingMarkdown | undefined): string[] {
    try {
      return this.lay(item, markdown);
    } catch (error) {
      return noticeRows('error', `This could not be shown: ${messageOf(error)}`, this.proseWidth);
    }
  }

  private lay(item: Item, markdown: GrowingMarkdown | undefined): string[] {
    const expanded = this.expanded !== (item.toggled ?? false);
    switch (item.kind) {
      case 'user':
        return (isFoldable(item) && !expanded ? foldedUserRows : userRows)(item.text, this.proseWidth);
      case 'notice':
        return noticeRows(item.tone, item.text, this.proseWidth);
      case 'custom':
        return item.rows(this.proseWidth);
      case 'plan':
        return planRows(item, this.proseWidth);
      case 'tool':
        return toolRows(item, this.width - 1, expanded);
      case 'reply':
        return this.replyRows(item, markdown ?? this.newMarkdown());
    }
  }

  private replyRows({ text, speaker, streaming }: ReplyItem, markdown: GrowingMarkdown): string[] {
    if (text.trim() === '') return [];
    if (!isMarkdownLoaded()) {
      void loadMarkdown().then(this.changed);
      return [];
    }
    const rows = markdown.rows(text, streaming);
    return (speaker ? [style.dim(oneLine(speaker)), ...rows] : rows).map((row) => row && `  ${row}`);
  }
}
