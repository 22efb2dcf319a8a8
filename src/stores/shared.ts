import { InputError, messageOf } from '../runtime/errors.js';
import type { StoredEvent } from '../runtime/events.js';
import {
  DamagedSessionError,
  SessionBusyError,
  type SessionFilter,
  type SessionSummary,
  StoreError,
} from '../runtime/store.js';

/** The session and the sequence number are left to the key that it is stored under. */
export function encodeEvent(event: StoredEvent): string {
  return JSON.stringify(Object.assign({}, event, { sessionId: undefined, seq: undefined }));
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
    ? new InputError(`Session ${sessionId} is no longer in the store. Start a new one.`)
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

export function matches(summary: SessionSummary, filter: SessionFilter): boolean {
  const { idPrefix = '', folder = summary.folder, owner = summary.owner, resumable } = filter;
  return (
    summary.id.startsWith(idPrefix) &&
    summary.folder === folder &&
    summary.owner === owner &&
    summary.status === (filter.status ?? summary.status) &&
    (!resumable || summary.isConversation || summary.status === 'waiting')
  );
}

/** Stands in for a summary that cannot be read, so that its session can still be opened or deleted. */
export function decodeSummary(id: string, text: string): SessionSummary {
  try {
    return { ...JSON.parse(text), id };
  } catch {
    return { id, title: '(damaged)', folder: '', isConversation: false, status: 'unfinished', updatedAt: 0 };
  }
}

/** Puts the store's name and the remedy on a failure, unless it already speaks of a session. */
export function storeFailure(error: unknown, place: string, remedy: string, cause = messageOf(error)): Error {
  if (error instanceof InputError || error instanceof DamagedSessionError) return error;
  return new StoreError(`The session store ${place} failed: ${cause.replace(/\.$/, '')}. ${remedy}`);
}
