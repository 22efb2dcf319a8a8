import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { packagePath } from '../config/paths.js';

export interface Job {
  module: string;
  name: string;
  state: unknown;
}

export type JobResult = { update: unknown } | { error: unknown };

const IDLE_MS = 10_000;

const idle = new Map<Worker, NodeJS.Timeout>();
/** Each starts a job that waits for a core. */
const queue = new Set<() => void>();
let busy = 0;

/** Runs it on a thread of its own, one for each core at most. Cancelling ends the thread, even in an endless loop. */
export async function onThread(job: Job, signal: AbortSignal): Promise<unknown> {
  await takeCore(signal);
  try {
    const result = await perform(takeThread(), job, signal);
    if ('error' in result) throw result.error;
    return result.update;
  } finally {
    const [next] = queue;
    if (next) next();
    else busy--;
  }
}

async function takeCore(signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  if (busy < availableParallelism()) return void busy++;
  await new Promise<void>((resolve, reject) => {
    const leave = (): void => {
      queue.delete(start);
      signal.removeEventListener('abort', leave);
      if (signal.aborted) reject(signal.reason);
    };
    const start = (): void => {
      resolve();
      leave();
    };
    queue.add(start);
    signal.addEventListener('abort', leave);
  });
}

function takeThread(): Worker {
  const [rested] = idle.keys();
  if (rested) {
    forget(rested);
    rested.ref();
    return rested;
  }
  const thread = new Worker(packagePath('dist', 'node.worker.js'));
  // What a finished node left running may still throw, and must not end the program.
  return thread.on('error', () => forget(thread)).on('exit', () => forget(thread));
}

function forget(thread: Worker): void {
  clearTimeout(idle.get(thread));
  idle.delete(thread);
}

async function perform(thread: Worker, job: Job, signal: AbortSignal): Promise<JobResult> {
  const over = new AbortController();
  const until = { signal: AbortSignal.any([signal, over.signal]) };
  try {
    thread.postMessage(job);
    const [result] = await Promise.race([
      once(thread, 'message', until),
      once(thread, 'exit', until).then(([code]) => {
        throw new Error(`Its thread ended with status ${code} before it returned.`);
      }),
    ]);
    rest(thread);
    return result;
  } catch (error) {
    await thread.terminate();
    throw error;
  } finally {
    over.abort();
  }
}

function rest(thread: Worker): void {
  const retire = (): void => {
    forget(thread);
    void thread.terminate();
  };
  thread.unref();
  idle.set(thread, setTimeout(retire, IDLE_MS).unref());
}
