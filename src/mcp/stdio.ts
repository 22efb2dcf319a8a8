import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { spawn } from 'cross-spawn';
import { AS_TREE } from '../runtime/processes.js';
import { MESSAGE_BYTES, OVERSIZED } from './limits.js';
import { watchTree } from './process-tree.js';

const STDERR_KEPT = 16_000;

export interface Program {
  command: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** The SDK's own transport ends only the process that it started, which is often a launcher such as npx. */
export class StdioTransport implements Transport {
  onclose: Transport['onclose'];
  onmessage: Transport['onmessage'];
  /** The end of its error output. The SDK tells a stdio transport by this and `pid`. */
  stderr = '';
  pid: number | undefined;
  /** Why it ended, unless we ended it. */
  fault: string | undefined;
  private readonly buffer = new ReadBuffer({ maxBufferSize: MESSAGE_BYTES });
  private child: ChildProcessWithoutNullStreams | undefined;
  private endTree: (() => Promise<void>) | undefined;
  private closing: Promise<void> | undefined;

  constructor(private readonly program: Program) {}

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.program;
    if (!existsSync(cwd)) throw new Error(`Its folder ${cwd} does not exist. Correct its cwd.`);
    // Node's own spawn cannot start npx on Windows, where it is a .cmd file.
    const child = spawn(command, args, { cwd, env, ...AS_TREE });
    this.child = child;
    this.pid = child.pid;
    if (child.pid) this.endTree = watchTree(child.pid, () => child.stdin.end());
    await once(child, 'spawn').catch(({ code }: NodeJS.ErrnoException) => {
      const cause = code === 'ENOENT' ? 'was not found' : `cannot be run (${code})`;
      throw new Error(`Its command ${cause}. Give the program alone as command, and the rest as args.`);
    });
    // On Windows, a command that is missing is reported only now.
    child.on('error', ({ message }) => void this.close(`It could not be run: ${message}.`));
    // A write fails when the server has gone, and its exit says why.
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr += text;
      // Cut at a line's start, so that a secret is never split before it can be masked.
      if (this.stderr.length > STDERR_KEPT) this.stderr = this.stderr.slice(-STDERR_KEPT).replace(/^.*/, '');
    });
    child.once('exit', (status, signal) => {
      void this.close(signal ? `It was ended by ${signal}.` : `It exited with status ${status}.`);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  close(fault?: string): Promise<void> {
    if (!this.closing) this.fault = fault;
    this.closing ??= this.end();
    return this.closing;
  }

  private async end(): Promise<void> {
    await this.endTree?.();
    for (const stream of this.child?.stdio ?? []) stream?.destroy();
    this.onclose?.();
  }

  private receive(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch {
      void this.close(OVERSIZED);
    }
    for (let message = this.nextMessage(); message; message = this.nextMessage()) this.onmessage?.(message);
  }

  private nextMessage(): JSONRPCMessage | null {
    while (true) {
      try {
        return this.buffer.readMessage();
      } catch {
        // JSON that is no message, such as a logger's line, is skipped.
      }
    }
  }
}
