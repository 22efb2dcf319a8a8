import type { App } from '../app/app.js';
import { messageOf } from '../runtime/errors.js';
import type { Answer, Approval, DirectCall, SessionEvent } from '../runtime/events.js';
import type { Listener } from '../runtime/journal.js';
import type { Session } from '../runtime/session.js';
import { loadMarkdown } from './text/growing-markdown.js';
import { Activity } from './transcript/activity.js';
import type { Item, Tone } from './transcript/items.js';
import { Transcript } from './transcript/transcript.js';

export interface Message {
  text: string;
  /** Set when the user calls a tool themselves. */
  call?: Omit<DirectCall, 'id'>;
}

interface ConversationListener {
  changed(): void;
  /** Text that was not sent after all. */
  returned(text: string): void;
}

/** One session as the chat sees it: its transcript, its work, and the messages that wait their turn. */
export class Conversation {
  queue: Message[] = [];
  workingSince = 0;
  isStopping = false;
  private commands = 0;
  /** Answers on their way to the journal. */
  private readonly answered = new Set<string>();

  private constructor(
    readonly session: Session,
    readonly transcript: Transcript,
    readonly activity: Activity,
    readonly listener: ConversationListener,
  ) {}

  /** A stored session, or a new one in `folder`. `opening` comes first in its transcript. */
  static async open(
    app: App,
    which: { id: string } | { folder: string },
    listener: ConversationListener,
    opening: Item,
  ): Promise<Conversation> {
    const transcript = new Transcript();
    const activity = new Activity();
    transcript.add(opening);
    let changed = (): void => {};
    const hear = (event: SessionEvent): void => {
      transcript.hear(event);
      activity.hear(event);
      // The wait for the model is the cheapest time for this.
      if (event.type === 'model_started') void loadMarkdown();
      changed();
    };
    const session =
      'id' in which ? await app.openSession(which.id, hear) : app.newSession(hear, which.folder);
    changed = listener.changed;
    return new Conversation(session, transcript, activity, listener);
  }

  get isWorking(): boolean {
    return this.commands > 0;
  }

  /** At work, or waiting for an answer. */
  get isBusy(): boolean {
    return this.isWorking || this.session.approvals.length > 0;
  }

  get isStored(): boolean {
    return this.session.state.counts.turns > 0;
  }

  get approvals(): Approval[] {
    return this.session.approvals.filter(({ id }) => !this.answered.has(id));
  }

  notice(text: string, tone: Tone = 'info'): void {
    this.transcript.add({ kind: 'notice', tone, text });
    this.listener.changed();
  }

  /** Sends it now, or when the turn under way has ended. */
  send(message: Message): void {
    this.queue.push(message);
    this.sendNext();
  }

  /** Carries on with a turn that was left open. */
  resume(): void {
    if (this.session.state.turn) void this.track(() => this.session.resume());
  }

  compact(keep: string): void {
    void this.track(() => this.session.compact(keep));
  }

  answer({ id }: Approval, answer: Answer): void {
    void this.track(() => this.record(id, answer));
  }

  /** Rejects if the tool does not accept the arguments, and the request then still waits. */
  async edit({ id }: Approval, args: Approval['args']): Promise<void> {
    let refusal: unknown;
    await this.track(() =>
      this.session.answer(id, { decision: 'edit', args }).catch((error) => {
        if (!this.approvals.some((approval) => approval.id === id)) throw error;
        refusal = error;
      }),
    );
    if (refusal) throw refusal;
  }

  /** What was queued goes back to the input, since it was written for work that now will not finish. */
  async interrupt(): Promise<void> {
    this.unqueue();
    this.isStopping = true;
    await this.track(() => this.session.cancel());
    this.isStopping = false;
  }

  unqueue(): void {
    if (this.queue.length > 0) this.listener.returned(this.queue.map(({ text }) => text).join('\n'));
    this.queue = [];
  }

  /** Work is stopped, but a request for approval stays stored for the next time. */
  async leave(): Promise<void> {
    this.queue = [];
    if (this.session.approvals.length === 0) await this.stop();
  }

  /** For a change of session, after which the process lives on: no work may go on unseen beside a request. */
  async stop(): Promise<void> {
    this.queue = [];
    if (this.isWorking) await this.interrupt();
  }

  /** Waits until every item of the transcript can be laid out. */
  async drawable(): Promise<void> {
    if (this.transcript.items.some(({ kind }) => kind === 'reply')) await loadMarkdown();
  }

  /** Reads the whole journal again, for what the transcript does not keep. */
  async replay(app: App, listener: Listener): Promise<void> {
    if (this.isStored) await app.openSession(this.session.id, listener);
  }

  private async record(id: string, answer: Answer): Promise<void> {
    this.answered.add(id);
    await this.session.answer(id, answer).finally(() => this.answered.delete(id));
  }

  private sendNext(): void {
    const message = this.isBusy ? undefined : this.queue.shift();
    if (!message) return;
    const { text, call } = message;
    this.transcript.expect(text);
    void this.track(async () => {
      try {
        const { status } = await (call ? this.session.call(text, call) : this.session.send(text));
        if (status === 'failed' || status === 'limit') this.unqueue();
      } finally {
        if (this.transcript.withdraw()) {
          this.unqueue();
          this.listener.returned(text);
        }
      }
    });
  }

  private async track(command: () => Promise<unknown>): Promise<void> {
    if (this.commands++ === 0) this.workingSince = Date.now();
    this.listener.changed();
    try {
      await command();
      // A quick answer can come before the code that draws it, and the chat must not look idle meanwhile.
      await this.drawable();
    } catch (error) {
      this.notice(messageOf(error), 'error');
    }
    this.commands--;
    this.sendNext();
    this.listener.changed();
  }
}
