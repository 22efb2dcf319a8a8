import type { Key } from './terminal/keys.js';
import { Selection } from './terminal/selection.js';
import type { Terminal } from './terminal/terminal.js';
import type { Pane } from './transcript/pane.js';

interface Scene {
  pane: Pane;
  /** Between the transcript and the components. */
  activity: string[];
  components: string[];
  /** The components are a view, which has the window to itself. */
  alone: boolean;
}

/** Puts the transcript and the components together, full screen or inline, and follows the mouse over them. */
export class Screen {
  inline = false;
  private frame: string[] = [];
  private paneHeight = 0;
  private selection: Selection | undefined;

  constructor(private readonly terminal: Terminal) {}

  show({ pane, activity, components, alone }: Scene): void {
    const { terminal } = this;
    // Rows are handed out for the scrollback only once, so they must wait for a terminal that prints them.
    if (!terminal.isOurs) return;
    const { columns, rows } = terminal.size;
    const below = [...activity, ...components].slice(-rows);
    // Inline mode, too, borrows the whole window for what needs it, and leaves the scrollback as it was.
    if (this.inline && !alone && !pane.search && below.length < rows) {
      const { lasting, live } = pane.inlineRows(columns);
      terminal.showInline(lasting, [...live, ...below]);
      return;
    }
    this.paneHeight = alone ? 0 : rows - below.length;
    const top = alone ? components : [...pane.rows(columns, this.paneHeight), ...below];
    this.frame = Array.from({ length: rows }, (_, row) => top[row] ?? '');
    terminal.showScreen(this.selection?.rows() ?? this.frame, this.paneHeight);
  }

  /** Dragging copies and clicking expands. Returns whether text was copied. */
  point({ name, cell }: Key, pane: Pane): boolean {
    const { selection } = this;
    if (name === 'drag' && cell) {
      selection?.extendTo(cell);
      return false;
    }
    this.selection = name === 'press' && cell ? new Selection(this.frame, cell) : undefined;
    if (name !== 'release' || !selection) return false;
    if (!selection.isEmpty) this.terminal.copy(selection.text());
    else if (selection.anchor.row < this.paneHeight) pane.click(selection.anchor.row);
    return !selection.isEmpty;
  }
}
