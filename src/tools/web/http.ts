import type { Response } from 'undici';
import { messageOf } from '../../runtime/errors.js';

const PAGE_LIMIT = { bytes: 5e6, excess: (): Error => new Error('it is larger than 5 MB') };

/** Counted after decompression, and given up as soon as it is too large. */
export async function bodyOf(response: Response, { bytes, excess } = PAGE_LIMIT): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > bytes) throw excess();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Runs `work` with a signal that also ends when the time is up, and then says so. */
export async function within<T>(
  seconds: number,
  interrupt: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new Error(`it took over ${seconds} seconds`)), seconds * 1000);
  const signal = AbortSignal.any([interrupt, late.signal]);
  try {
    signal.throwIfAborted();
    return await work(signal);
  } catch (error) {
    throw signal.reason ?? error;
  } finally {
    clearTimeout(timer);
  }
}

/** A network error is named by its code, since its message can quote the server. */
export function causeOf(error: unknown): string {
  const { cause, code } = error as NodeJS.ErrnoException;
  if (cause) return causeOf(cause);
  return code ? `the connection failed (${code})` : messageOf(error);
}
