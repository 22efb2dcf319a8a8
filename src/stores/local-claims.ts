import { SessionBusyError } from '../runtime/store.js';
import { isAlive, type ProcessId } from './process-id.js';

/** The claims of this process. In a container, a stored one with the same id may be from an earlier process. */
export const held = new Set<string>();

/** `key` is what `held` knows the claim by. */
export function refuseIfHeld(sessionId: string, key: string, holder: ProcessId | undefined): void {
  if (holder && (holder.pid === process.pid ? held.has(key) : isAlive(holder))) {
    throw new SessionBusyError(sessionId, `process ${holder.pid}`);
  }
}
