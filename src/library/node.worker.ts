import { parentPort } from 'node:worker_threads';
import type { Job, JobResult } from './threads.js';

parentPort?.on('message', async ({ module, name, state }: Job) => {
  try {
    const run = (await import(module))[name];
    if (typeof run !== 'function') throw new Error(`${module} exports no function named ${name}.`);
    parentPort?.postMessage({ update: await run(state) } satisfies JobResult);
  } catch (error) {
    parentPort?.postMessage({ error } satisfies JobResult);
  }
});
