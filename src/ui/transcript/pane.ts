import type { Key } from '../terminal/keys.js';
import { offset } from '../text/blocks.js';
import { isMarkdownLoaded } from '../text/growing-markdown.js';
import { type Item, isFoldable, isSettled } from './items.js';
import { Layout } from './layout.js';
import { Search } from './search.js';
import { change } from './transcript.js';
import { Viewport } from './viewport.js';

const WHEEL_ROWS = 3;

/** The transcript on screen, and the keys that move through it. */
export class Pane {
  search: Search | undefined;
  readonly viewport: Viewport;
  private readonly layout: Layout;
  /** How many items inline mode has left to the scrollback. */
  private printed = 0;

  constructor(items: readonly Item[], changed: () => void) {
    this.layout = new Layout(items, changed);
    this.viewport = new Viewport(this.layout);
  }

  rows(width: number, height: number): string[] {
    this.layout.resize(width);
    const { search } = this;
    const rows = this.viewport.rows(height);
    return search ? rows.map((row) => search.mark(row)) : rows;
  }

  /** For inline mode: rows that are final and not yet printed, and those that may still change. */
  inlineRows(width: number): { lasting: string[]; live: string[] } {
    const { layout } = this;
    layout.resize(width);
    const from = this.printed;
    const rest = layout.items.slice(from);
    const open = rest.findIndex((item) => !isSettled(item) || (item.kind === 'reply' && !isMarkdownLoaded()));
    const settled = open < 0 ? rest.length : open;
    this.printed += settled;
    const rows = rest.map((_, index) => layout.rowsAt(from + index));
    return { lasting: rows.slice(0, settled).flat(), live: rows.slice(settled).flat() };
  }

  /** Whether it used the key. */
  press(key: Key): boolean {
    const { viewport, layout, search } = this;
    switch (key.name) {
      case 'pageup':
      case 'pagedown':
        viewport.page(key.name === 'pageup' ? -1 : 1);
        return true;
      case 'wheelup':
      case 'wheeldown':
        viewport.scroll(key.name === 'wheelup' ? -WHEEL_ROWS : WHEEL_ROWS);
        return true;
      case 'shift+up':
      case 'shift+down':
        viewport.scroll(key.name === 'shift+up' ? -1 : 1);
        return true;
      case 'ctrl+home':
        viewport.toStart();
        return true;
      case 'ctrl+end':
        viewport.follow();
        return true;
      case 'ctrl+o':
        layout.expanded = !layout.expanded;
        for (const item of layout.items) if (item.toggled) change(item, { toggled: false });
        return true;
      default:
        if (search && (key.name === 'escape' || key.name === 'ctrl+c')) this.search = undefined;
        else if (search) search.press(key);
        else if (key.name === 'ctrl+r') this.search = new Search(viewport);
        else return false;
        return true;
    }
  }

  /** Expands or folds the item on a row of the screen. */
  click(row: number): void {
    const place = offset(this.layout, this.viewport.start, row);
    const item = this.layout.items[place.index];
    if (!item || !isFoldable(item) || !this.layout.rowsAt(place.index)[place.row]) return;
    change(item, { toggled: !item.toggled });
    this.viewport.keepInView({ index: place.index, row: 0 });
  }
}
