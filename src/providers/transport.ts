import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, EnvHttpProxyAgent, type RequestInit, fetch as undiciFetch } from 'undici';
import type { Target } from './adapter.js';
import { refusal, serverName, thrownFailure, timedOut } from './failures.js';
import { FULL_READ_BYTES, readPace } from './read-pace.js';
import { NEWLINE, sizeGuard } from './reply-size.js';

export const DEFAULT_TIMEOUT_SECONDS = 600;
const dispatchers = new WeakMap<NodeJS.ProcessEnv, Dispatcher>();

/**
 * Runs one exchange with a model server. `work` hands the given fetch to its SDK, so that every
 * provider has the same timeout, cancellation and errors. A cancelled exchange throws the signal's reason.
 */
export async function exchange<T>(
  target: Target,
  cancel: AbortSignal | undefined,
  work: (fetch: typeof globalThis.fetch) => Promise<T>,
): Promise<T> {
  cancel?.throwIfAborted();
  const seconds = target.timeout ?? DEFAULT_TIMEOUT_SECONDS;
  // SDKs wrap or swallow what fetch throws, so the reason for stopping is read back from here.
  const stop = new AbortController();
  const onCancel = (): void => stop.abort(cancel?.reason);
  cancel?.addEventListener('abort', onCancel);
  const silence = setTimeout(() => stop.abort(timedOut(target, seconds)), seconds * 1000);

  const fetch: typeof globalThis.fetch = async (url, init) => {
    const response = (await undiciFetch(String(url), {
      ...(init as RequestInit),
      signal: stop.signal,
      dispatcher: dispatcherFor(target.env),
      // Following a redirect would hand the key to another server.
      redirect: 'manual',
    })) as unknown as Response;
    silence.refresh();
    const tooLarge = sizeGuard(serverName(target));
    const onRead = (bytes: Uint8Array): void => {
      silence.refresh();
      const error = tooLarge(bytes);
      if (error) stop.abort(error);
      stop.signal.throwIfAborted();
    };
    const body = response.body && gathered(response.body, onRead);
    if (!response.ok || response.headers.get('content-type')?.includes('text/html')) {
      stop.abort(refusal(target, response.status, await new Response(body).text(), response.headers));
      throw stop.signal.reason;
    }
    return new Response(body, response);
  };

  try {
    const result = await work(fetch);
    stop.signal.throwIfAborted();
    return result;
  } catch (error) {
    stop.signal.throwIfAborted();
    stop.abort();
    throw thrownFailure(target, error);
  } finally {
    clearTimeout(silence);
    cancel?.removeEventListener('abort', onCancel);
  }
}

function gathered(
  body: ReadableStream<Uint8Array>,
  onRead: (bytes: Uint8Array) => void,
): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  const pace = readPace();
  let due = 0;
  return new ReadableStream(
    {
      async pull(controller): Promise<void> {
        const wait = due - performance.now();
        if (wait > 0) await sleep(wait);
        // Some readers copy an unfinished line again at each read, so a long one is handed on whole.
        const parts: Uint8Array[] = [];
        for (let read = await reader.read(); !read.done; read = await reader.read()) {
          const { value } = read;
          onRead(value);
          parts.push(value);
          if (value.length >= FULL_READ_BYTES && !value.includes(NEWLINE)) continue;
          due = pace(value.length, performance.now());
          return controller.enqueue(parts.length > 1 ? Buffer.concat(parts) : value);
        }
        if (parts.length > 0) controller.enqueue(Buffer.concat(parts));
        controller.close();
      },
      cancel: (reason) => reader.cancel(reason),
    },
    { highWaterMark: 0 },
  );
}

export function bearer({ api_key }: Target): Record<string, string> | undefined {
  return api_key ? { authorization: `Bearer ${api_key}` } : undefined;
}

// Node's own fetch gives up after 300 s of silence, which a slow local model can exceed.
export function dispatcherFor(env: NodeJS.ProcessEnv): Dispatcher {
  const dispatcher =
    dispatchers.get(env) ??
    new EnvHttpProxyAgent({
      headersTimeout: 0,
      bodyTimeout: 0,
      connectTimeout: 0,
      httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
      httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
      noProxy: noProxy(env.no_proxy ?? env.NO_PROXY ?? ''),
    });
  dispatchers.set(env, dispatcher);
  return dispatcher;
}

function noProxy(hosts: string): string {
  return hosts === '*' ? hosts : `localhost,127.0.0.1,[::1],0.0.0.0,${hosts}`;
}
