import { InputError, messageOf } from '../../runtime/errors.js';
import type { TurnResult } from '../../runtime/session.js';
import { SessionBusyError } from '../../runtime/store.js';
import { Refusal } from '../http/refusal.js';
import type { Command, SessionRef } from '../sessions/runner.js';

/** Part of every key and channel, so that servers of different formats never take each other's jobs. */
export const QUEUE_VERSION = 'v1';

/** A cancel names its turn, so that a late copy of it cannot stop a later one. */
export type Order = Exclude<Command, { type: 'cancel' }> | { type: 'cancel'; turn: number };

export interface Job {
  id: string;
  session: SessionRef;
  /** With no secret in it. */
  order: Order;
  /** The server that waits for the reply. */
  from: string;
}

export type Reply = { result: TurnResult } | { error: string; kind: 'input' | 'busy' | 'fault' };

export function failureOf(error: unknown, redact: (text: string) => string): Reply {
  const kind = error instanceof SessionBusyError ? 'busy' : error instanceof InputError ? 'input' : 'fault';
  return { error: redact(messageOf(error)), kind };
}

/** Throws what a turn in this process would have thrown. */
export function resultOf(reply: Reply): TurnResult {
  if ('result' in reply) return reply.result;
  if (reply.kind === 'busy') throw new Refusal(409, reply.error);
  throw reply.kind === 'input' ? new InputError(reply.error) : new Error(reply.error);
}
