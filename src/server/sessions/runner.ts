import type { Listener } from '../../runtime/journal.js';
import type { TurnResult } from '../../runtime/session.js';
import type { WireAnswer } from '../protocol.js';
import type { Belonging } from './belonging.js';

/** The caller's right to it has been checked. It is not in the store until its first message. */
export interface SessionRef {
  id: string;
  owner: string;
}

/** Plain data, so that it can travel. */
export type Command =
  | { type: 'message'; content: string }
  | { type: 'answer'; approvalId: string; answer: WireAnswer; by: string }
  | { type: 'continue' }
  | { type: 'cancel' };

/** Where turns run. Sockets and routes know nothing else of it, and read history from the store. */
export interface Runner {
  readonly project: Belonging;
  /** Begins to take the turns that other servers share. */
  start?(): void;
  /** Resolves when the turn ends or waits for a person. A bad command rejects with an `InputError`. */
  run(session: SessionRef, command: Command): Promise<TurnResult>;
  /** Passes on events from now on. Stored ones may be missed or repeated: followers make that good from the store. */
  follow(session: SessionRef, listener: Listener, onErased: () => void): Promise<() => void>;
  isRunning(sessionId: string): Promise<boolean>;
  /** Drops what is kept of a session that has been erased, here and on other servers. */
  forget(sessionId: string): Promise<void>;
  /** Gives running turns this long to end, and then interrupts them or hands them over. */
  close(graceMs: number): Promise<void>;
}
