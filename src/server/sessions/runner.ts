import type { Listener } from '../../runtime/journal.js';
import type { TurnResult } from '../../runtime/session.js';
import type { WireAnswer } from '../protocol.js';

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
  /** Resolves when the turn ends or waits for a person. A bad command rejects with an `InputError`. */
  run(session: SessionRef, command: Command): Promise<TurnResult>;
  /** Passes on events from now on. Stored ones may be missed or repeated: followers make that good from the store. */
  follow(session: SessionRef, listener: Listener): Promise<() => void>;
  isRunning(sessionId: string): Promise<boolean>;
  /** Gives running turns this long to end, and then interrupts them. */
  close(graceMs: number): Promise<void>;
}
