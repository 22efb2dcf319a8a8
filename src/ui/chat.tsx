import { join } from 'node:path';
import { closest } from 'fastest-levenshtein';
import type { ReactElement, ReactNode } from 'react';
import type { App } from '../app/app.js';
import { armatureHome } from '../config/paths.js';
import { messageOf } from '../runtime/errors.js';
import { MESSAGE_LIMIT } from '../runtime/session.js';
import { counted } from '../runtime/text.js';
import type { Command, CommandContext } from './commands/command.js';
import { COMMANDS } from './commands/index.js';
import { connectServers } from './commands/mcp.js';
import { warmMemory } from './commands/memory.js';
import { noteUntrusted } from './commands/trust.js';
import { ApprovalModal } from './components/approval.js';
import { Dock, SearchBar } from './components/dock.js';
import { InkHost } from './components/ink-host.js';
import { statusOf } from './components/status-bar.js';
import { Conversation } from './conversation.js';
import { Composer } from './editor/composer.js';
import { History } from './editor/history.js';
import { PROMPT_WIDTH } from './editor/prompt.js';
import { ApprovalFocus } from './review/approval-focus.js';
import { Screen } from './screen.js';
import { firstRun } from './settings/first-run.js';
import { commandKey, type Key } from './terminal/keys.js';
import type { Terminal } from './terminal/terminal.js';
import { loadMarkdown } from './text/growing-markdown.js';
import { truncate } from './text/rows.js';
import { keyHints } from './text/style.js';
import { SPINNER_MS } from './transcript/activity.js';
import { Pane } from './transcript/pane.js';
import { welcome } from './welcome.js';
import { workRows } from './work-rows.js';

/** Events are drawn no more often than this. Keys never wait for it. */
const FRAME_MS = 50;
/** After a slow frame, the next waits this many times as long as that took. */
const REST_FACTOR = 8;
const LONGEST_REST_MS = 300;
/** The input shows only the end of such a draft. */
const WORTH_COUNTING = 3000;

/** The chat: it routes keys, runs commands and decides what is on screen. */
export class Chat implements CommandContext {
  readonly commands = COMMANDS;
  conversation!: Conversation;
  private pane!: Pane;
  private readonly screen: Screen;
  private readonly composer: Composer;
  private readonly focus = new ApprovalFocus(() => this.draw());
  private readonly host = new InkHost({
    changed: () => this.changed(),
    failed: (error) => this.recover(error),
  });
  private view: { node: ReactNode; close(): void; asksBeforeClosing?: boolean } | undefined;
  /** Shown until the next key. */
  private flash = '';
  private interruptKey = 'escape';
  private rootAgent = { name: '', model: '' };
  private timer: NodeJS.Timeout | undefined;
  private frameMs = FRAME_MS;

  constructor(
    readonly app: App,
    readonly terminal: Terminal,
    readonly quit: () => void,
  ) {
    const folder = (): string => this.conversation.session.state.folder;
    this.screen = new Screen(terminal);
    this.composer = new Composer({
      commands: this.commands,
      history: new History(join(armatureHome(), 'history.jsonl'), (text) => app.redact(text, folder())),
      mentions: async () => (await import('./editor/mentions.js')).findMentions(folder()),
      submit: (text) => this.submit(text),
      overflowed: () => this.refuseOverflow(),
      changed: () => this.draw(),
    });
  }

  /** Takes over the terminal, once there is a session, and plays the keys that came before. */
  start(typed: Key[]): void {
    this.applySettings();
    this.terminal.onStale = () => this.draw();
    this.terminal.onKeys = (keys) => {
      for (const [index, key] of keys.entries()) {
        // A key must find the components as the one before left them.
        if (index > 0 && (this.view || this.focus.shown)) this.render();
        try {
          this.press(key);
        } catch (error) {
          this.recover(error);
        }
      }
      this.draw();
    };
    this.draw();
    this.terminal.onKeys(typed);
    void firstRun(this, () => this.composer.isEmpty && !this.view && !this.conversation.isBusy);
  }

  readonly switchTo = async (which: { id: string } | { folder: string }): Promise<void> => {
    const listener = {
      changed: () => this.changed(),
      returned: (text: string) => this.composer.restore(text),
    };
    const stored = 'id' in which;
    const opening = stored
      ? ({ kind: 'notice', tone: 'info', text: `Session ${which.id}` } as const)
      : welcome(which.folder);
    const [next] = await Promise.all([
      Conversation.open(this.app, which, listener, opening),
      stored && loadMarkdown(),
    ]);
    // The change comes first, so that what is typed while the old work stops goes to the new session.
    const previous: Conversation | undefined = this.conversation;
    this.conversation = next;
    this.pane = new Pane(next.transcript.items, listener.changed);
    this.focus.update([], false);
    await previous?.stop();
    next.resume();
  };

  readonly applySettings = (): void => {
    const { app, conversation } = this;
    this.screen.inline = app.settings.ui.mode === 'inline';
    this.terminal.wantsMouse = app.settings.ui.mouse;
    for (const warning of app.loaded.warnings) conversation.notice(warning, 'warning');
    const { interrupt } = app.settings.keyboard;
    this.interruptKey = commandKey(interrupt) ?? 'escape';
    if (!commandKey(interrupt)) {
      conversation.notice(
        `keyboard.interrupt: "${interrupt}" cannot be used, so escape interrupts. Name a key such as ctrl+g or f2.`,
        'warning',
      );
    }
    conversation.activity.model = undefined;
    noteUntrusted(this);
    connectServers(this);
    warmMemory(this);
    app.agents().then(
      ([root]) => {
        this.rootAgent = { name: root?.name ?? '', model: root?.model ?? '' };
        this.changed();
      },
      (error) => conversation.notice(messageOf(error), 'error'),
    );
  };

  readonly print = (markdown: string): void => {
    this.conversation.transcript.add({ kind: 'reply', text: markdown });
    this.changed();
  };

  readonly openView: CommandContext['openView'] = (view, options) => {
    this.view?.close();
    return new Promise((resolve) => {
      const close = (): void => {
        if (this.view?.close === close) this.view = undefined;
        this.changed();
        resolve();
      };
      this.view = { node: view(close), close, ...options };
      this.draw();
    });
  };

  /** After leaving inline mode: prints what had not yet reached the scrollback, finished or not. */
  async printRest(): Promise<void> {
    if (!this.screen.inline) return;
    await this.conversation.drawable();
    this.conversation.transcript.showStreamed();
    const { lasting, live } = this.pane.inlineRows(this.terminal.size.columns);
    this.terminal.print([...lasting, ...live]);
  }

  /** Sends a message or runs a command. False if it is neither. */
  submit(text: string): boolean {
    this.pane.viewport.follow();
    const [, name, argument = ''] = /^\/([\w-]+)(?:\s+(.*))?$/s.exec(text) ?? [];
    if (name === undefined) {
      this.conversation.send({ text });
      return true;
    }
    const names = ({ name, aliases = [] }: Command): string[] => [name, ...aliases];
    const command = this.commands.find((each) => names(each).includes(name.toLowerCase()));
    if (!command)
      this.flash = `There is no /${name}. Did you mean /${closest(name, this.commands.flatMap(names))}?`;
    else if (argument && !command.argument) this.flash = `/${name} takes nothing after it.`;
    else void this.run(command, argument);
    return this.flash === '';
  }

  private async run(command: Command, argument: string): Promise<void> {
    try {
      await command.run(this, argument);
    } catch (error) {
      this.conversation.notice(messageOf(error), 'error');
    }
    this.draw();
  }

  private press(key: Key): void {
    this.flash = '';
    if (this.screen.point(key, this.pane)) this.flash = 'Copied';
    const interrupts =
      key.name === this.interruptKey && key.name !== 'escape' && !this.view && !this.focus.shown;
    if (key.name === 'overflow') this.refuseOverflow();
    else if (interrupts && this.conversation.isBusy) void this.conversation.interrupt();
    else if (key.name === 'ctrl+l') this.terminal.refresh();
    else if (key.name === 'ctrl+z' && process.platform !== 'win32')
      void this.terminal.suspend(() => process.kill(0, 'SIGTSTP'));
    else if (this.view) {
      if (key.name === 'ctrl+c' && !this.view.asksBeforeClosing) this.view.close();
      else this.host.press(key);
    } else if (this.focus.shown) this.pressInApproval(key);
    else if (!this.pane.press(key)) this.pressInChat(key);
  }

  private pressInApproval(key: Key): void {
    const { focus, composer } = this;
    // Space turns the page, unless it is part of a sentence.
    const typing = key.text.trim() !== '' || (key.text !== '' && !composer.isEmpty);
    const couldAnswer = typing || key.name === 'enter' || key.name === 'backspace';
    if (key.name === 'ctrl+c') this.quit();
    else if ((focus.armed || !couldAnswer) && this.host.press(key)) return;
    else if (key.name === 'escape') focus.close();
    else if (couldAnswer && key.name !== 'enter') {
      composer.press(key, this.terminal.size.columns);
      focus.typed();
    }
  }

  private pressInChat(key: Key): void {
    const { composer, conversation, pane } = this;
    const [waiting] = conversation.approvals;
    // Escape first closes whatever is open, and only then interrupts.
    const escapes = key.name === 'escape' && !composer.completion;
    if (escapes && !pane.viewport.isFollowing) pane.viewport.follow();
    else if (escapes && this.interruptKey === 'escape' && conversation.isBusy) void conversation.interrupt();
    else if (key.name === 'ctrl+c') {
      if (!composer.isEmpty) composer.clear();
      else if (conversation.isWorking && !waiting && !conversation.isStopping) void conversation.interrupt();
      else this.quit();
    } else if (key.name === 'ctrl+d' && composer.isEmpty) this.quit();
    else if (key.name === 'tab' && waiting && !composer.completion) this.focus.open(waiting);
    else if (key.name === 'up' && composer.isEmpty && conversation.queue.length > 0) conversation.unqueue();
    else composer.press(key, this.terminal.size.columns - PROMPT_WIDTH);
  }

  private refuseOverflow(): void {
    this.flash = `Left out: over ${counted(MESSAGE_LIMIT, 'character')}. Save it as a file and name that.`;
  }

  private changed(delay = this.frameMs): void {
    this.timer ??= setTimeout(() => {
      const began = performance.now();
      this.timer = undefined;
      this.conversation.transcript.showStreamed();
      this.draw();
      const rest = (performance.now() - began) * REST_FACTOR;
      this.frameMs = Math.min(LONGEST_REST_MS, Math.max(FRAME_MS, rest));
      if (this.conversation.isWorking) this.changed(Math.max(this.frameMs, SPINNER_MS));
    }, delay);
  }

  private draw(): void {
    const { conversation, pane, composer } = this;
    if (this.screen.inline && !pane.search) pane.viewport.follow();
    this.focus.update(conversation.approvals, !composer.isEmpty || Boolean(this.view ?? pane.search));
    this.render();
    const hidesDock = this.view ?? this.focus.shown ?? pane.search;
    this.screen.show({
      pane,
      activity: ['', ...(this.focus.shown ? [] : workRows(conversation, this.terminal.size))],
      components:
        hidesDock && this.flash
          ? this.host.rows.with(-1, truncate(` ${this.flash}`, this.terminal.size.columns))
          : this.host.rows,
      alone: Boolean(this.view),
    });
  }

  private render(): void {
    const own =
      this.view?.node ??
      this.approvalModal() ??
      (this.pane.search && <SearchBar search={this.pane.search} />);
    if (own) this.host.render(own, this.terminal.size);
    else this.host.renderIfChanged(this.dock(), this.terminal.size);
  }

  /** A fault in a component costs that component, never the conversation. */
  private recover(error: unknown): void {
    this.view?.close();
    this.focus.close();
    this.conversation.notice(`That could not be shown: ${messageOf(error)}`, 'error');
  }

  private approvalModal(): ReactNode {
    const { conversation, focus } = this;
    const approval = focus.shown;
    if (!approval) return undefined;
    return (
      <ApprovalModal
        key={approval.id}
        approval={approval}
        others={conversation.approvals.length - 1}
        armed={focus.armed}
        hasDraft={!this.composer.isEmpty}
        answer={(answer) => conversation.answer(approval, answer)}
        edit={(args) => conversation.edit(approval, args)}
        saveRules={async (rules) => this.app.saveRules(rules)}
      />
    );
  }

  private dock(): ReactElement {
    const status = statusOf(
      this.conversation,
      this.app.governing(this.conversation.session).mode,
      this.rootAgent,
    );
    const { buffer, completion, selected } = this.composer;
    const placeholder = this.conversation.isBusy ? 'Type to queue a message' : 'Describe an app or a change';
    return <Dock {...{ buffer, completion, selected, placeholder, status }} hint={this.hint()} />;
  }

  private hint(): string {
    if (this.flash) return this.flash;
    if (!this.pane.viewport.isFollowing) return keyHints([['esc', 'back to the end']]);
    if (this.conversation.isBusy)
      return keyHints([[this.interruptKey.replace('escape', 'esc'), 'interrupt']]);
    const { length } = this.composer.buffer.text;
    return length > WORTH_COUNTING ? counted(length, 'character') : '';
  }
}
