// One measure of one side, in a process of its own: measure.js SIDE_FILE KIND STEPS|memory
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const WARM_UP = { runs: 5, steps: 100 };
const STEPS_MEASURED = 1000;
const SESSION_STEPS = 100;

const [file, kind, measure] = process.argv.slice(2);
const { open } = await import(pathToFileURL(file).href);
const scratch = mkdtempSync(join(tmpdir(), 'armature-bench-'));
try {
  console.log(JSON.stringify(measure === 'memory' ? await memory() : await speed(Number(measure))));
} finally {
  rmSync(scratch, { recursive: true });
}

/** Starting and ending each run counts, and so does the CPU time of every thread. */
async function speed(steps) {
  await using(WARM_UP.steps, (run) => repeat(WARM_UP.runs, run));
  const { result: cpu, bytes } = await using(steps, async (run) => {
    const before = process.cpuUsage();
    await repeat(STEPS_MEASURED / steps, run);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  return { msPerStep: cpu / STEPS_MEASURED, megabytes: bytes / 1e6 };
}

/** All that the process's first session adds, as its last step begins: the store, compiled code and the history. */
async function memory() {
  const used = () => {
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  };
  const before = used();
  let atEnd = 0;
  await using(
    SESSION_STEPS,
    (run) => run(),
    () => {
      atEnd = used();
    },
  );
  return { megabytes: (atEnd - before) / 1e6 };
}

async function using(steps, work, onLastStep = () => {}) {
  const folder = mkdtempSync(join(scratch, 'store-'));
  const side = open(join(folder, 'store.db'), { steps, kind, onLastStep });
  const result = await work(async () => {
    const taken = await side.run();
    if (taken !== steps) throw new Error(`The run took ${taken} steps, not ${steps}.`);
  });
  await side.close();
  return {
    result,
    bytes: readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0),
  };
}

async function repeat(times, run) {
  for (let done = 0; done < times; done++) await run();
}
