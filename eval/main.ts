import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CommanderError } from 'commander';
import { EXIT, type ExitStatus } from '../src/cli/exit.js';
import { InputError, messageOf } from '../src/runtime/errors.js';
import type { SessionEvent } from '../src/runtime/events.js';
import { counted, plainText } from '../src/runtime/text.js';
import { isolateProcess } from './environment.js';
import { writeFiles } from './fixtures.js';
import { casesOf, modelOf, type Options, RUN_VERSION, readOptions } from './options.js';
import { failuresOf, type Result, tableOf } from './report.js';
import { runCase } from './run-case.js';
import { startServices } from './services.js';
import { describeEvent, transcriptOf } from './transcript.js';

async function evaluate(options: Options): Promise<ExitStatus> {
  const { out } = options;
  const [model, cases, env] = [modelOf(options), casesOf(options), isolateProcess()];
  const log = join(out, 'results.jsonl');
  if (existsSync(log) && !options.resume)
    throw new InputError(`${out} holds a run. Use --resume, or another folder.`);
  writeFiles(out, { 'run.json': JSON.stringify({ version: RUN_VERSION, options }, null, 2) });
  appendFileSync(log, '');
  const results: Result[] = readFileSync(log, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const queue = cases.filter(({ id }) => !results.some((result) => result.id === id));
  console.error(`Running ${counted(queue.length, 'case')} on ${options.model}, into ${out}`);

  const stop = new AbortController();
  const interrupted = new Error('Interrupted.');
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort(interrupted));
  const { site, close } = await startServices();
  const setup = { model, env, site, seconds: options.timeLimit, signal: stop.signal };

  async function work(): Promise<void> {
    for (let next = queue.shift(); next && !stop.signal.aborted; next = queue.shift()) {
      const { id, kind, set } = next;
      const onEvent = options.verbose && set === 'tuning' ? printEvent : undefined;
      const attempt = await runCase(next, { ...setup, onEvent });
      const result = { id, kind, set, faults: attempt.faults, seconds: attempt.seconds, ...attempt.totals };
      writeFiles(out, { [`${set}/${id}.md`]: transcriptOf(next, attempt) });
      appendFileSync(log, `${JSON.stringify(result)}\n`);
      results.push(result);
      console.error(`${results.length}/${cases.length} ${progressOf(result)}`);
    }
  }
  const workers = Math.min(options.parallel, queue.length);
  await Promise.all(Array.from({ length: workers }, () => work().catch((error) => stop.abort(error))));
  close();

  if (results.length > 0) report(options, results, cases.length);
  if (!stop.signal.aborted) return EXIT.done;
  console.error(
    `\nStopped early, and the unfinished cases are not counted. ${plainText(messageOf(stop.signal.reason))}`,
  );
  console.error(`To carry on: npm run eval -- --resume ${out}`);
  return stop.signal.reason === interrupted ? EXIT.interrupted : EXIT.failed;
}

function printEvent(event: SessionEvent): void {
  const text = describeEvent(event);
  if (text) console.error(`${plainText(text)}\n`);
}

/** Of a held-out case it gives away nothing that could be tuned for. */
function progressOf({ id, kind, set, faults, modelCalls, seconds }: Result): string {
  const figures = `(${kind}, ${counted(modelCalls, 'call')}, ${seconds.toFixed(1)} s)`;
  if (set === 'held-out') return `held-out case ${figures}`;
  return plainText(`${faults.length === 0 ? 'pass' : 'FAIL'} ${id} ${figures} ${faults[0] ?? ''}`).trimEnd();
}

function report({ model, out }: Options, results: Result[], planned: number): void {
  const tuning = results.filter(({ set }) => set === 'tuning');
  const heldOut = results.filter(({ set }) => set === 'held-out');
  const parts = [
    `# ${model}: ${results.length} of ${counted(planned, 'case')} run`,
    ...(tuning.length > 0 ? ['## Tuning', tableOf(tuning), failuresOf(tuning)] : []),
    ...(heldOut.length > 0
      ? ['## Held out', tableOf(heldOut), 'Why these failed is in held-out/failures.md.']
      : []),
  ];
  const text = plainText(parts.filter(Boolean).join('\n\n'));
  writeFiles(out, { 'report.md': `${text}\n` });
  if (heldOut.length > 0) writeFiles(out, { 'held-out/failures.md': `${failuresOf(heldOut)}\n` });
  console.log(`\n${text}`);
}

try {
  process.exitCode = await evaluate(readOptions());
} catch (error) {
  if (error instanceof InputError) console.error(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.done : EXIT.badInput;
}
