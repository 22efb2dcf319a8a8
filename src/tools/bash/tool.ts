import * as z from 'zod';
import { childEnvironment } from '../../config/secrets.js';
import type { Preview } from '../../runtime/preview.js';
import { plainText } from '../../runtime/text.js';
import { defineTool, type Tool } from '../../runtime/tool.js';
import { OUTPUT_LIMIT, runShell, type ShellResult } from './run.js';

// Linux refuses a single argument of 128 KiB.
const COMMAND_LIMIT = 100_000;

export function bashTool(timeoutSeconds: number): Tool {
  return defineTool({
    name: 'bash',
    description:
      "Run a shell command in the project's folder. It gets no input, and a server or watcher is stopped at the time limit.",
    schema: z.object({ command: z.string().min(1).max(COMMAND_LIMIT) }),
    prepare: async ({ command }) => ({ preview: await bashPreview(command), data: command }),
    async execute(command, { folder, signal, onOutput }) {
      const env = childEnvironment();
      const result = await runShell(command, {
        cwd: folder,
        env,
        timeoutMs: timeoutSeconds * 1000,
        signal,
        // A colour code inside a secret, as grep puts there, would keep it from being masked.
        onOutput: (text) => onOutput(plainText(text)),
      });
      signal.throwIfAborted();
      const problem = problemOf(result, timeoutSeconds);
      const text = [result.output.trimEnd(), problem].filter(Boolean).join('\n');
      return { text, failed: problem !== undefined };
    },
  });
}

export async function bashPreview(command: string): Promise<Preview> {
  const { commandsIn } = await import('./parse.js');
  const detail = { kind: 'command', text: command } as const;
  return { title: 'Run a command', risk: 'execute', detail, ...commandsIn(command) };
}

function problemOf({ exit, stoppedFor }: ShellResult, timeoutSeconds: number): string | undefined {
  if (stoppedFor === 'time')
    return `[Timed out after ${timeoutSeconds} s (environment.timeout) and was stopped.]`;
  if (stoppedFor === 'output')
    return `[Stopped after ${OUTPUT_LIMIT} characters of output. Send it to a file.]`;
  if (typeof exit === 'string') return `[Ended by ${exit}.]`;
  return exit === 0 ? undefined : `[Exit status ${exit}.]`;
}
