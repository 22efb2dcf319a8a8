import type { EventFrame, Frame, WireAnswer } from '../../server/protocol.js';
import { Timeline } from '../session/timeline.js';
import { Transcript } from '../session/transcript.js';
import { type Api, Refused } from './api.js';
import { Socket } from './socket.js';

/** A `resting` session has no socket: it is new, or the server closed it for being idle. */
export type Link = 'loading' | 'live' | 'resting' | 'reconnecting' | 'gone';

const DRAW_MS = 40;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

/** One session as it happens. It reconnects from the last frame that it has, so none is missed or shown twice. */
export class LiveSession {
  readonly transcript = new Transcript();
  readonly timeline = new Timeline();
  link: Link;
  /** Its turn was left unfinished by a server that died. */
  isCutShort = false;
  /** Why it is reconnecting. */
  trouble = '';
  private seq = 0;
  private socket: Socket | undefined;
  private connecting: Promise<Socket> | undefined;
  private failures = 0;
  private isClosed = false;
  private retry: number | undefined;
  private drawing: number | undefined;
  private revision = 0;
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly api: Api,
    public id: string | undefined,
  ) {
    this.link = id ? 'loading' : 'resting';
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  readonly snapshot = (): number => this.revision;

  /** Follows the session, if it is not doing so. A failure shows in `link`. */
  wake(): void {
    if (this.id) this.connected().catch(() => {});
  }

  close(): void {
    this.isClosed = true;
    this.hangUp('gone');
  }

  async send(content: string): Promise<void> {
    const socket = await this.connected();
    await socket.request({ action: 'message', session_id: this.id ?? '', content }, 'UserMessage');
  }

  async answer(approvalId: string, answer: WireAnswer): Promise<void> {
    await (await this.connected()).answer(this.id ?? '', approvalId, answer);
  }

  async command(action: 'cancel' | 'continue'): Promise<void> {
    await (await this.connected()).send({ action, session_id: this.id ?? '' });
    this.isCutShort = false;
    this.changed();
  }

  private connected(): Promise<Socket> {
    this.connecting ??= this.connect().catch((error) => {
      if (error instanceof Refused && error.status === 404) this.hangUp('gone');
      else this.lose(error instanceof Refused ? error.message : undefined);
      throw error;
    });
    return this.connecting;
  }

  private async connect(): Promise<Socket> {
    clearTimeout(this.retry);
    // A session whose first message was refused is stored nowhere.
    if (this.seq === 0 && this.link === 'resting') this.id = undefined;
    if (this.id) {
      // REST says why it refuses, which a browser's socket cannot.
      const { events, state } = await this.api.session(this.id, this.seq);
      for (const frame of events) this.add(frame);
      this.isCutShort = state === 'unfinished';
    }
    if (this.isClosed) throw new Error('The session was closed.');
    const socket = new Socket(this.api.secret, {
      onFrame: (frame) => this.hear(frame),
      onLost: () => this.lose(),
    });
    this.socket = socket;
    const { session_id } = await socket.request(
      this.id
        ? { action: 'resume_session', session_id: this.id, after_seq: this.seq }
        : { action: 'start_session' },
      'session_started',
    );
    this.id = session_id;
    this.failures = 0;
    this.link = 'live';
    this.changed();
    return socket;
  }

  private hear(frame: Frame): void {
    if (frame.type === 'session_ended') this.hangUp(frame.reason === 'deleted' ? 'gone' : 'resting');
    else if (frame.type === 'error') this.transcript.note('error', frame.data.error);
    else if ('seq' in frame) this.add(frame);
    else if (frame.type !== 'session_started') this.transcript.hear(frame);
    this.changed();
  }

  private add(frame: EventFrame): void {
    this.seq = frame.seq;
    this.isCutShort = false;
    this.transcript.hear(frame);
    this.timeline.hear(frame);
  }

  private lose(trouble = 'The connection was lost.'): void {
    if (this.isClosed) return;
    this.trouble = trouble;
    const isNew = this.seq === 0 && (this.link === 'live' || this.link === 'resting');
    this.hangUp(isNew ? 'resting' : 'reconnecting');
    if (isNew) return;
    const wait = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.failures++);
    this.retry = window.setTimeout(() => this.wake(), wait);
  }

  private hangUp(link: Link): void {
    clearTimeout(this.retry);
    this.socket?.close();
    this.connecting = undefined;
    this.link = link;
    this.changed();
  }

  private changed(): void {
    this.drawing ??= window.setTimeout(() => {
      this.drawing = undefined;
      this.revision++;
      for (const listener of this.listeners) listener();
    }, DRAW_MS);
  }
}
