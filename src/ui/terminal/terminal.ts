import { takeCaret } from './caret.js';
import { type Key, KeyReader } from './keys.js';
import { InlinePainter, ScreenPainter } from './painters.js';

const MODES = {
  alternateScreen: '1049',
  paste: '2004',
  mouse: '1002;1006',
  autoWrap: '7',
  cursor: '25',
  wholeFrames: '2026',
};

// Whatever went wrong above, nothing but text and styles leaves in a row.
// biome-ignore lint/suspicious/noControlCharactersInRegex: it keeps colour codes and finds the rest.
const NOT_FOR_A_ROW = /(?!\x1b\[[\d;]*m)[\p{Cc}\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

export interface Size {
  columns: number;
  rows: number;
}

function set(mode: keyof typeof MODES, on: boolean): string {
  return `\x1b[?${MODES[mode]}${on ? 'h' : 'l'}`;
}

/** The user's terminal: its keys, its modes and what it shows. However the process ends, the modes are put back. */
export class Terminal {
  onKeys: (keys: Key[]) => void = () => {};
  /** What was shown is gone, or the size has changed. */
  onStale: () => void = () => {};
  /** Whether the wheel and the buttons come to us while the whole screen is ours. */
  wantsMouse = false;
  private readonly screen = new ScreenPainter();
  private readonly inline = new InlinePainter();
  private readonly modes = { alternateScreen: false, mouse: false };
  private taken = false;

  constructor() {
    const reader = new KeyReader((keys) => this.onKeys(keys));
    this.take();
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => reader.read(chunk));
    // A terminal that has hung up fails every call; SIGHUP does the leaving.
    process.stdin.on('error', () => {});
    process.stdout.on('resize', () => this.refresh());
    process.on('exit', () => this.release());
  }

  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  /** False while another program has it, and after leaving. Nothing is drawn then. */
  get isOurs(): boolean {
    return this.taken;
  }

  /** Fills the window. The top `scrolling` rows tend to move together. */
  showScreen(frame: readonly string[], scrolling = 0): void {
    const { rows, caret } = takeCaret(frame.slice(-this.size.rows).map(safe));
    this.draw(() => this.switchTo(true) + this.screen.paint(rows, caret, scrolling), caret !== undefined);
  }

  /** Prints `lasting` for good, and `frame` under it until the next call. */
  showInline(lasting: readonly string[], frame: readonly string[]): void {
    const { rows, caret } = takeCaret(frame.slice(-this.size.rows).map(safe));
    this.draw(
      () => this.switchTo(false) + this.inline.paint(lasting.map(safe), rows, caret),
      caret !== undefined,
    );
  }

  /** Prints rows as any program does, once the terminal is released. */
  print(rows: readonly string[]): void {
    if (rows.length > 0) process.stdout.write(`${rows.map(safe).join('\n')}\n\n`);
  }

  refresh(): void {
    if (!this.taken) return;
    this.screen.forget();
    if (!this.modes.alternateScreen) process.stdout.write(this.inline.erase(this.size.columns));
    this.onStale();
  }

  /** Asks the terminal to put text on the clipboard, which also works over SSH. */
  copy(text: string): void {
    process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  /** Lends the terminal to another program, such as an editor. */
  async suspend<T>(use: () => T | Promise<T>): Promise<T> {
    this.release();
    try {
      return await use();
    } finally {
      this.take();
      this.refresh();
    }
  }

  release(): void {
    if (!this.taken) return;
    this.taken = false;
    const erased = this.switchTo(false) + this.inline.erase(this.size.columns);
    process.stdout.write(erased + set('paste', false) + set('cursor', true));
    process.stdin.setRawMode(false).pause();
  }

  private take(): void {
    this.taken = true;
    process.stdin.setRawMode(true).resume();
    process.stdout.write(set('paste', true));
  }

  private draw(paint: () => string, showsCaret: boolean): void {
    if (!this.taken) return;
    const before = set('wholeFrames', true) + set('cursor', false) + set('autoWrap', false);
    const after = set('autoWrap', true) + (showsCaret ? set('cursor', true) : '') + set('wholeFrames', false);
    process.stdout.write(before + paint() + after);
  }

  private switchTo(alternateScreen: boolean): string {
    if (alternateScreen !== this.modes.alternateScreen) this.screen.forget();
    const wanted = { mouse: alternateScreen && this.wantsMouse, alternateScreen };
    const changed = (['mouse', 'alternateScreen'] as const).filter(
      (mode) => wanted[mode] !== this.modes[mode],
    );
    Object.assign(this.modes, wanted);
    return changed.map((mode) => set(mode, wanted[mode])).join('');
  }
}

function safe(row: string): string {
  return row.replace(NOT_FOR_A_ROW, '');
}
