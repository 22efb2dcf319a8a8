import { EventEmitter, on } from 'node:events';
import type { SessionEvent } from '../runtime/events.js';
import type { Session } from '../runtime/session.js';
import type { RunResult } from './result.js';

/** Await it for the result. To follow it, loop over it with `for await` before you await anything else. */
export type Run<State = undefined> = Promise<RunResult<State>> & AsyncIterable<SessionEvent>;

/** @internal Events are made only for those who loop over them. `work` names its session when it starts on it. */
export function streamed<State>(
  work: (begin: (session: Session) => void) => Promise<RunResult<State>>,
): Run<State> {
  let source: Session | undefined;
  let events: EventEmitter | undefined;
  let unsubscribe: (() => void) | undefined;
  let over = false;
  const connect = (): void => {
    if (events) unsubscribe ??= source?.subscribe((event) => events?.emit('event', event));
  };
  const begin = (session: Session): void => {
    source = session;
    connect();
  };
  // Begun a moment later, so that a loop that starts at once misses nothing.
  const result = Promise.resolve(begin)
    .then(work)
    .finally(() => {
      over = true;
      unsubscribe?.();
      source = undefined;
      events?.emit('end');
    });

  async function* follow(): AsyncGenerator<SessionEvent> {
    // The loop throws the error, so it is not also an unhandled one.
    result.catch(() => {});
    events ??= new EventEmitter();
    connect();
    if (!over) for await (const [event] of on(events, 'event', { close: ['end'] })) yield event;
    await result;
  }
  return Object.assign(result, { [Symbol.asyncIterator]: follow });
}
