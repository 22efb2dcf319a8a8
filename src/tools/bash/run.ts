import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { AS_TREE, signalTree } from '../../runtime/processes.js';
import { liveOutput } from '../live-output.js';
import { PlainOutput } from './plain-output.js';
import { findBash } from './shell.js';

/** A command that prints more than this many characters is stopped. */
export const OUTPUT_LIMIT = 64 * 1024 * 1024;
const GRACE_MS = 700;
const DRAIN_MS = 300;

export interface ShellOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
  onOutput(text: string): void;
}

export interface ShellResult {
  /** Both streams, as plain text. */
  output: string;
  /** The exit status, or the signal that ended the shell. */
  exit: number | string;
  stoppedFor?: 'time' | 'output' | 'interrupt' | undefined;
}

export async function runShell(command: string, options: ShellOptions): Promise<ShellResult> {
  const { cwd, env, timeoutMs, signal, onOutput } = options;
  const child = spawn(findBash(), ['-c', command], {
    cwd,
    env,
    ...AS_TREE,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  await once(child, 'spawn').catch((error) => {
    // Node blames the program when it is the folder that is missing.
    throw existsSync(cwd) ? error : new Error(`The folder ${cwd} no longer exists.`);
  });
  const closed = once(child, 'close');
  const signalGroup = (name: NodeJS.Signals): void => signalTree(child.pid as number, name);
  const killGroup = (): void => signalGroup('SIGKILL');

  let stoppedFor: ShellResult['stoppedFor'];
  let escalation: NodeJS.Timeout | undefined;
  const stop = (reason: NonNullable<ShellResult['stoppedFor']>): void => {
    stoppedFor ??= reason;
    signalGroup('SIGTERM');
    escalation ??= setTimeout(killGroup, GRACE_MS);
  };
  const interrupt = (): void => stop('interrupt');

  const output = new PlainOutput();
  const progress = liveOutput(onOutput);
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      if (output.received > OUTPUT_LIMIT) return stop('output');
      output.add(chunk);
      progress.add(chunk);
    });
  }

  const deadline = setTimeout(() => stop('time'), timeoutMs);
  signal.addEventListener('abort', interrupt);
  process.once('exit', killGroup);
  if (signal.aborted) interrupt();

  const [status, endedBy] = await once(child, 'exit');
  clearTimeout(deadline);
  // A background child may hold the pipes open for ever, so their end is not waited for.
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  if (stoppedFor) killGroup();
  clearTimeout(escalation);
  progress.stop();
  signal.removeEventListener('abort', interrupt);
  process.off('exit', killGroup);
  child.stdout.destroy();
  child.stderr.destroy();
  return { output: output.end(), exit: status ?? endedBy, stoppedFor };
}
