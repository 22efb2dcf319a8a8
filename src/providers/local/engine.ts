import { createRequire } from 'node:module';
import { aborted } from 'node:util';
import { packagePath } from '../../config/paths.js';
import { InputError } from '../../runtime/errors.js';
import { Child, type Listeners } from './child.js';
import type { Job } from './llama.worker.js';

const IDLE_MS = 5 * 60_000;

let child: Child | undefined;
let idle: NodeJS.Timeout | undefined;
let unfinished = 0;
let queue: Promise<unknown> = Promise.resolve();

/** Throws before anything is downloaded for a library that is not there. */
export function requireLibrary(): void {
  try {
    createRequire(import.meta.url).resolve('node-llama-cpp');
  } catch {
    throw new InputError(
      `The provider local needs node-llama-cpp, an optional package that was not installed. Run "npm install --include=optional" in ${packagePath()}, or use Ollama.`,
    );
  }
}

/**
 * Runs a job in the one process that all local models share, which ends when it has been idle a while.
 * `onStart` marks the end of the wait for other agents' jobs.
 */
export function runJob<Result>(job: Job, listeners: Listeners, onStart?: () => void): Promise<Result> {
  const { signal } = listeners;
  if (unfinished++ > 0) listeners.onStatus?.("waiting for another agent's reply");
  const run = async (): Promise<Result> => {
    signal.throwIfAborted();
    clearTimeout(idle);
    if (!child?.isAlive) child = new Child('llama.worker.js');
    onStart?.();
    try {
      return await child.ask<Result>(job, listeners);
    } finally {
      idle = setTimeout(() => void child?.stop(), IDLE_MS).unref();
    }
  };
  const result = queue.then(run).finally(() => unfinished--);
  queue = result.catch(() => {});
  // A job can be cancelled while it still waits.
  const cancelled = aborted(signal, result).then(() => Promise.reject(signal.reason));
  return Promise.race([result, cancelled]);
}
