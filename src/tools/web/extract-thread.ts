import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packagePath } from '../../config/paths.js';
import type { Download } from './download.js';
import type { Article } from './extract.js';

const MEMORY_MB = 1024;
const IDLE_MS = 30_000;

/** Pages come in bursts, and a thread that has parsed one is several times faster at the next. */
let spare: { worker: Worker; idle: NodeJS.Timeout } | undefined;

/** A thread keeps the screen alive, and can be ended in the middle of a parse. It starts while the page downloads. */
export async function extractInThread(
  downloading: Promise<Download>,
  signal: AbortSignal,
): Promise<Article & Pick<Download, 'url'>> {
  const worker = takeThread();
  const answered = once(worker, 'message', { signal });
  try {
    const sent = downloading.then((found) => {
      worker.postMessage(found);
      return found.url;
    });
    const [url, [article]] = await Promise.all([sent, answered]);
    keepThread(worker);
    return { ...article, url };
  } catch (error) {
    await worker.terminate();
    const isFull = (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY';
    throw isFull ? new Error(`parsing it takes over ${MEMORY_MB} MB`) : error;
  }
}

function takeThread(): Worker {
  clearTimeout(spare?.idle);
  const worker = spare?.worker ?? startThread();
  spare = undefined;
  worker.ref();
  return worker;
}

function startThread(): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: MEMORY_MB, maxYoungGenerationSizeMb: 64 };
  const worker = new Worker(packagePath('dist', 'extract.worker.js'), { execArgv: [], resourceLimits });
  // Whoever waits for the thread hears of its error. After an interrupt, nobody does.
  return worker.on('error', () => {});
}

function keepThread(worker: Worker): void {
  if (spare) void takeThread().terminate();
  worker.unref();
  spare = { worker, idle: setTimeout(() => takeThread().terminate(), IDLE_MS).unref() };
}
