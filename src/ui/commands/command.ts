import type { ReactNode } from 'react';
import type { App } from '../../app/app.js';
import type { Conversation } from '../conversation.js';
import type { Suggestion } from '../editor/completion.js';
import type { Terminal } from '../terminal/terminal.js';

/** What a command can do to the chat. */
export interface CommandContext {
  readonly app: App;
  readonly conversation: Conversation;
  readonly terminal: Terminal;
  readonly commands: readonly Command[];
  /** Adds Markdown to the transcript. It is not stored, and no model reads it. */
  print(markdown: string): void;
  /** Gives the window and the keys to a view, and settles when that calls `close`. Ctrl+C closes it, unless it asks first. */
  openView(view: (close: () => void) => ReactNode, options?: { asksBeforeClosing: boolean }): Promise<void>;
  /** Leaves this session for a stored one, or for a new one in a folder. */
  switchTo(which: { id: string } | { folder: string }): Promise<void>;
  /** Call it after the settings have changed. */
  applySettings(): void;
  quit(): void;
}

/** An error that `run` throws is shown in the transcript. */
export interface Command {
  name: string;
  aliases?: string[];
  /** What may follow the name, as /help shows it. A command without this takes nothing. */
  argument?: string;
  /** Completions for the argument's first word, or for the word that follows `typed`. */
  choices?: Suggestion[] | ((typed: string) => Suggestion[]);
  summary: string;
  run(context: CommandContext, argument: string): void | Promise<void>;
}
