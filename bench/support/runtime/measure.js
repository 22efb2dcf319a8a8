// One measure of one side, in a process of its own: measure.js SIDE_FILE KIND speed|once|memory
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const SIZES = [10, 100, 1000];
const STEPS_MEASURED = 1000;
const SESSION_STEPS = 100;

const [file, kind, measure] = process.argv.slice(2);
const { open } = await import(pathToFileURL(file).href);
const scratch = mkdtempSync(join(tmpdir(), 'armature-bench-'));
try {
  console.log(JSON.stringify(await { speed, once, memory }[measure]()));
} finally {
  rmSync(scratch, { recursive: true });
}

/** A figure is the second of two like passes with one runner and store, and the `cold` one is the process's first pass. */
async function speed() {
  const pass = async (steps, run) =>
    (await cpuOf(() => repeat(STEPS_MEASURED / steps, run))) / STEPS_MEASURED;
  const { result: cold } = await using(SIZES[0], (run) => pass(SIZES[0], run));
  const { bytes } = await using(STEPS_MEASURED, (run) => run());
  const figures = { cold, megabytes: bytes / 1e6 };
  for (const steps of SIZES) {
    const { result } = await using(steps, (run) => pass(steps, run).then(() => pass(steps, run)));
    figures[steps] = result;
  }
  return figures;
}

/** One run of each size in a new store, after a single short one: a program that has only just started. */
async function once() {
  await using(SIZES[0], (run) => run());
  const figures = {};
  for (const steps of SIZES) figures[steps] = (await using(steps, cpuOf)).result / steps;
  return figures;
}

/** Of every thread, so the compiler's and the collector's too. Starting and ending each run counts. */
async function cpuOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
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
  const side = await open(join(folder, 'store.db'), { steps, kind, onLastStep });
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
