import { MESSAGE_LIMIT } from '../../runtime/session.js';
import type { Command } from '../commands/command.js';
import type { Key } from '../terminal/keys.js';
import { applyKey, bufferOf, replace, type TextBuffer } from './buffer.js';
import { type Completion, complete, type Suggestion } from './completion.js';
import type { History } from './history.js';
import { moveRow } from './layout.js';

interface ComposerOptions {
  commands: readonly Command[];
  history: History;
  mentions(): Promise<Suggestion[]>;
  /** False keeps the text in the input. */
  submit(text: string): boolean;
  /** An edit was not made, since the message would have passed its limit. */
  overflowed(): void;
  changed(): void;
}

const UNDO_STEPS = 100;
/** Each step holds a whole copy of the text. */
const UNDO_CHARACTERS = 20_000_000;

/** The message that is being written, with its history and completions. */
export class Composer {
  buffer = bufferOf('');
  completion: Completion | undefined;
  selected = 0;
  private earlier: TextBuffer[] = [];
  private browsing: { index: number; draft: TextBuffer } | undefined;
  private mentions: Suggestion[] | undefined;

  constructor(private readonly options: ComposerOptions) {}

  get isEmpty(): boolean {
    return this.buffer.text === '';
  }

  /** Puts text that could not be sent back, ahead of whatever has been typed since. */
  restore(text: string): void {
    this.show(bufferOf([text, this.buffer.text].filter(Boolean).join('\n')));
  }

  clear(): void {
    this.edit(bufferOf(''));
  }

  press(key: Key, width: number): void {
    if (this.completion && this.choose(key, this.completion)) return;
    if (key.name === 'enter') this.enter();
    else if (key.name === 'up' || key.name === 'ctrl+p') this.step(-1, width);
    else if (key.name === 'down' || key.name === 'ctrl+n') this.step(1, width);
    else if (key.name === 'ctrl+_') this.show(this.earlier.pop() ?? this.buffer);
    else this.edit(applyKey(this.buffer, key) ?? this.buffer, key.name === 'text' && key.text !== ' ');
  }

  private choose({ name }: Key, { from, suggestions }: Completion): boolean {
    const { text = '' } = suggestions[this.selected] ?? {};
    if (name === 'up' || name === 'down') {
      this.selected = (this.selected + (name === 'up' ? -1 : 1) + suggestions.length) % suggestions.length;
    } else if (name === 'escape') this.completion = undefined;
    else if (name === 'tab' || name === 'enter') {
      this.edit(replace(this.buffer, from, this.buffer.cursor, `${text} `));
      if (name === 'enter' && !text.startsWith('@')) this.enter();
    } else return false;
    return true;
  }

  private enter(): void {
    const { text, cursor } = this.buffer;
    if (text[cursor - 1] === '\\') {
      this.edit(replace(this.buffer, cursor - 1, cursor, '\n'));
      return;
    }
    const message = text.trim();
    if (message === '' || !this.options.submit(message)) return;
    this.options.history.add(message);
    this.show(bufferOf(''));
    this.earlier = [];
    this.browsing = undefined;
    // The work that follows may add files and models.
    this.mentions = undefined;
  }

  private step(by: 1 | -1, width: number): void {
    const moved = moveRow(this.buffer, width, by);
    if (moved) {
      this.show(moved);
      return;
    }
    const { entries } = this.options.history;
    const { index, draft } = this.browsing ?? { index: entries.length, draft: this.buffer };
    if (index + by < 0 || index + by > entries.length) return;
    const entry = entries[index + by];
    this.browsing = entry === undefined ? undefined : { index: index + by, draft };
    this.show(entry === undefined ? draft : bufferOf(entry));
  }

  /** Undo goes back a word at a time, so a letter `continues` the edit before it. */
  private edit(next: TextBuffer, continues = false): void {
    if (next === this.buffer) return;
    if (next.text.length > Math.max(MESSAGE_LIMIT, this.buffer.text.length)) {
      this.options.overflowed();
      return;
    }
    if (next.text !== this.buffer.text && (!continues || this.isEmpty)) {
      const steps = Math.min(UNDO_STEPS, Math.ceil(UNDO_CHARACTERS / this.buffer.text.length));
      this.earlier = [...this.earlier.slice(-steps), this.buffer];
    }
    this.show(next);
    this.suggest();
  }

  private show(buffer: TextBuffer): void {
    this.buffer = buffer;
    this.completion = undefined;
  }

  private suggest(): void {
    this.selected = 0;
    this.completion = complete(
      this.buffer,
      this.options.commands,
      () => this.mentions ?? this.findMentions(),
    );
  }

  private findMentions(): Suggestion[] {
    this.mentions = [];
    this.options.mentions().then(
      (found) => {
        this.mentions = found;
        this.suggest();
        this.options.changed();
      },
      // A folder that cannot be read has nothing to suggest.
      () => {},
    );
    return this.mentions;
  }
}
