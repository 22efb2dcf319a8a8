import { type ChildProcess, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { packagePath } from '../../config/paths.js';
import { messageOf } from '../../runtime/errors.js';
import { ModelError } from '../../runtime/model.js';
import { plainText } from '../../runtime/text.js';

type Request = { id: number; job?: unknown };
type Report = { id: number } & (
  | { status: string }
  | { text: string }
  | { result: unknown }
  | { error: string }
);

export interface Listeners {
  signal: AbortSignal;
  onStatus?(status: string): void;
  onText?(text: string): void;
}

const LAST_WORDS = 300;

/**
 * A process that does one job at a time. In a thread, a crash of native code would take the chat with it,
 * and nothing could stop it in the middle of a step or be sure to give its memory back.
 */
export class Child {
  isAlive = true;
  private readonly process: ChildProcess;
  private readonly ended: Promise<ModelError>;
  private readonly waiting = new Map<number, (report: Report) => void>();
  private asked = 0;

  constructor(worker: string) {
    this.process = fork(packagePath('dist', worker), {
      ...{ windowsHide: true }, // Node passes it on to spawn, though its types leave it out.
      execArgv: [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let said = '';
    this.process.stderr?.on('data', (data) => {
      said = (said + data).slice(-LAST_WORDS);
    });
    (this.process.stderr as Socket).unref();
    this.process.on('message', (report: Report) => this.waiting.get(report.id)?.(report));
    this.ended = new Promise((resolve) => {
      const end = (cause: unknown): void => {
        this.isAlive = false;
        const words = plainText(said).replace(/\s+/g, ' ').trim();
        resolve(
          new ModelError(
            `The local model's process ended (${cause}). If memory is short, close other programs, lower context_length or choose a smaller model.${words && ` It said: ${words}`}`,
          ),
        );
      };
      this.process.on('exit', (code, signal) => end(signal ?? `status ${code}`));
      this.process.on('error', (error) => end(error.message));
    });
  }

  async ask<Result>(job: unknown, { signal, onStatus, onText }: Listeners): Promise<Result> {
    signal.throwIfAborted();
    const id = ++this.asked;
    const settled = new AbortController();
    this.hold('ref');
    try {
      return await new Promise<Result>((resolve, reject) => {
        this.waiting.set(id, (report) => {
          if ('status' in report) onStatus?.(report.status);
          else if ('text' in report) onText?.(report.text);
          else if ('error' in report) reject(new ModelError(report.error));
          else resolve(report.result as Result);
        });
        const cancel = (): void => {
          this.process.send({ id } satisfies Request, () => {});
          reject(signal.reason);
        };
        signal.addEventListener('abort', cancel, { signal: settled.signal });
        void this.ended.then(reject);
        this.process.send({ id, job } satisfies Request, () => {});
      });
    } finally {
      settled.abort();
      this.waiting.delete(id);
      if (this.waiting.size === 0 && this.isAlive) this.hold('unref');
    }
  }

  async stop(): Promise<void> {
    this.isAlive = false;
    this.hold('ref');
    this.process.kill('SIGKILL');
    await this.ended;
  }

  /** An idle child does not keep the program running. */
  private hold(how: 'ref' | 'unref'): void {
    this.process[how]();
    this.process.channel?.[how]();
  }
}

/** The child's side: does the jobs in order, and ends with its parent. */
export function serveJobs<Job>(work: (job: Job, listeners: Required<Listeners>) => Promise<unknown>): void {
  const running = new Map<number, AbortController>();
  let queue = Promise.resolve();
  // Ctrl+C reaches the whole group, and the parent decides what it means.
  process.on('SIGINT', () => {});
  // An ordinary exit would wait for native work to finish.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', ({ id, job }: Request) => {
    if (job === undefined) return running.get(id)?.abort();
    const stop = new AbortController();
    const tell = (report: object): void => void process.send?.({ id, ...report }, () => {});
    running.set(id, stop);
    queue = queue.then(async () => {
      try {
        stop.signal.throwIfAborted();
        const result = await work(job as Job, {
          signal: stop.signal,
          onStatus: (status) => tell({ status }),
          onText: (text) => tell({ text }),
        });
        tell({ result: result ?? null });
      } catch (error) {
        tell({ error: messageOf(error) });
      }
      running.delete(id);
    });
  });
}
