import { EventEmitter, on } from 'node:events';
import type { SessionEvent } from '../runtime/events.js';
import type { RunResult } from './result.js';

/** Await it for the result. To follow it, loop over it with `for await` before you await anything else. */
export type Run<State = undefined> = Promise<RunResult<State>> & AsyncIterable<SessionEvent>;

/** @internal Events are kept only for those who loop over them. */
export function streamed<State>(
  work: (hear: (event: SessionEvent) => void) => Promise<RunResult<State>>,
): Run<State> {
  const events = new EventEmitter();
  let over = false;
  // Begun a moment later, so that a loop that starts at once misses nothing.
  const result = Promise.resolve()
    .then(() => work((event) => events.emit('event', event)))
    .finally(() => {
      over = true;
      events.emit('end');
    });

  async function* follow(): AsyncGenerator<SessionEvent> {
    // The loop throws the error, so it is not also an unhandled one.
    result.catch(() => {});
    if (!over) for await (const [event] of on(events, 'event', { close: ['end'] })) yield event;
    await result;
  }
  return Object.assign(result, { [Symbol.asyncIterator]: follow });
}
