import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { childEnvironment } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import { signalTree } from '../../runtime/processes.js';
import { plainText } from '../../runtime/text.js';

const MOST_LINES = 30;
const LONGEST_LINE = 400;
const NOISE =
  /^\s*("?at |> |npm (warn|notice)|\(node:\d+\)|\(Use `node|▶|$)|\b(LOG|DEBUG|VERBOSE|INFO)\b[ :]/;

export interface ProgramOptions
  extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid' | 'stdio' | 'signal'> {
  onLine?: (line: string) => void;
}

export interface Finished {
  ok: boolean;
  /** Both output streams as plain text, or why the program could not be run. */
  output: string;
}

/** Runs a program to its end. Cancelling ends all that it started, and rejects only once they are gone. */
export async function runProgram(
  command: string,
  args: string[],
  options: ProgramOptions,
): Promise<Finished> {
  const { signal, onLine, ...rest } = options;
  signal?.throwIfAborted();
  requirePosix();
  const child = spawn(command, args, {
    env: childEnvironment(),
    stdio: ['ignore', 'pipe', 'pipe'],
    ...rest,
    detached: true,
  });
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    if (!input) continue;
    createInterface({ input }).on('line', (line) => {
      lines.push(plainText(line));
      onLine?.(plainText(line));
    });
  }
  const cancel = (): void => {
    if (child.pid) signalTree(child.pid, 'SIGKILL');
  };
  signal?.addEventListener('abort', cancel);
  // A seeder left behind would go on changing the database with nobody to keep the password it prints.
  process.once('exit', cancel);
  const [status] = await once(child, 'close').catch((error: Error) => {
    lines.push(`${command} could not be run: ${error.message}`);
    return [];
  });
  signal?.removeEventListener('abort', cancel);
  process.off('exit', cancel);
  signal?.throwIfAborted();
  return { ok: status === 0, output: lines.join('\n') };
}

/** The API and its database are found by `ps` and stopped cleanly by signals, and Windows has neither. */
export function requirePosix(): void {
  if (process.platform !== 'win32') return;
  throw new InputError(
    'Armature cannot install or run a SolidX project on Windows itself. Run it in WSL, or start the project with its own npm scripts.',
  );
}

/** The part of a program's output that explains a failure: from its first error, without stack traces. */
export function causeIn(output: string): string {
  const telling = plainText(output)
    .split('\n')
    .filter((line) => !NOISE.test(line) && !line.endsWith(': undefined,'));
  const firstError = telling.findIndex((line) => /error|fatal|✖/i.test(line));
  const lines = firstError < 0 ? telling.slice(-MOST_LINES) : telling.slice(firstError);
  const shown = lines.slice(0, MOST_LINES).map((line) => `  ${line.slice(0, LONGEST_LINE)}`);
  if (lines.length > MOST_LINES) shown.push(`  … and ${lines.length - MOST_LINES} more lines`);
  return shown.join('\n') || '  It printed no reason.';
}
