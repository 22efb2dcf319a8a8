import { InputError } from '../runtime/errors.js';
import type { StoredEvent } from '../runtime/events.js';
import { DamagedSessionError, SessionBusyError } from '../runtime/store.js';

/** The session and the sequence number are left to the key that it is stored under. */
export function encodeEvent({ sessionId: _, seq: __, ...body }: StoredEvent): string {
  return JSON.stringify(body);
}

export function decodeEvent(sessionId: string, seq: number, text: string): StoredEvent {
  try {
    return Object.assign(JSON.parse(text), { sessionId, seq });
  } catch (error) {
    throw new DamagedSessionError(sessionId, seq, error);
  }
}

/** For an append whose first event does not follow the last that is stored. */
export function outOfSequence(sessionId: string, lastSeq: number): InputError {
  return lastSeq === 0
    ? new InputError(`Session ${sessionId} has been deleted. Start a new one.`)
    : new SessionBusyError(sessionId);
}

export function newerFormat(place: string): InputError {
  return new InputError(`${place} was written by a newer Armature. Upgrade to open it.`);
}

/**
 * Waiting for the disk is the dearest part of a step, so it is kept for what a person said or was told,
 * and for the start of an effect. The wait covers all earlier events too.
 */
export function mustOutlastPowerCut(event: StoredEvent): boolean {
  if (event.type === 'tool_started') return event.preview.risk !== 'read';
  return event.type.startsWith('turn_') || event.type.startsWith('approval_');
}
