import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { InputError } from '../../runtime/errors.js';
import { SessionBusyError, StoreError } from '../../runtime/store.js';

/** Thrown to answer with `{"detail": message}`, the shape that solidx-agent's clients read. */
export class Refusal extends HTTPException {
  /** For programs, sent as `error`. */
  code: string | undefined;

  constructor(
    status: ContentfulStatusCode,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(status, { message });
  }
}

/** What the caller is told. An error that is not their fault goes to `onFault`, and its words stay private. */
export function refusalFor<Thrown>(error: Thrown, onFault: (error: Thrown) => void): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof InputError)
    return new Refusal(error instanceof SessionBusyError ? 409 : 400, error.message);
  onFault(error);
  if (error instanceof StoreError) return new Refusal(503, error.message);
  return new Refusal(500, 'The server failed. Its log says why.');
}
