import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { format } from 'node:util';
import { InputError } from '../../runtime/errors.js';
import { showFirstFrame } from '../../ui/first-frame.js';
import type { Key } from '../../ui/terminal/keys.js';
import { Terminal } from '../../ui/terminal/terminal.js';
import { EXIT, type ExitStatus } from '../exit.js';
import type { CommonOptions } from '../options.js';
import { STOP_SIGNALS } from '../stop-signal.js';
import type { ReopenOptions } from './task.js';

/** How long leaving waits for work to stop. */
const STOPPING_MS = 3000;
/** How much of that the saving of memories may take. */
const SETTLING_MS = 2500;

type ChatOptions = CommonOptions & ReopenOptions;

export async function chatCommand(task: string | undefined, options: ChatOptions): Promise<ExitStatus> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new InputError('The chat needs a terminal. Without one, give a task: armature "TASK".');
  }
  const terminal = new Terminal();
  // Before Node prints an uncaught error, which the alternate screen would take with it.
  process.on('uncaughtExceptionMonitor', () => terminal.release());
  try {
    // Whatever is still under way beside a waiting request must not keep the process alive.
    process.exit(await converse(terminal, showFirstFrame(terminal), task, options));
  } finally {
    terminal.release();
  }
}

async function converse(
  terminal: Terminal,
  typed: Key[],
  task: string | undefined,
  options: ChatOptions,
): Promise<number> {
  let leave = (_status: number): void => {};
  const left = new Promise<number>((resolve) => {
    leave = resolve;
  });
  for (const signal of STOP_SIGNALS) process.on(signal, () => leave(128 + constants.signals[signal]));

  const { App } = await import('../../app/app.js');
  const { Chat } = await import('../../ui/chat.js');
  const app = new App({
    frontEnd: 'chat',
    settingsFile: options.config,
    mode: options.yes ? 'yolo' : undefined,
    logLevel: options.logLevel,
  });
  try {
    const chat = new Chat(app, terminal, () => leave(EXIT.done));
    const id = options.continue ? await app.latestSessionId() : options.resume;
    await chat.switchTo(id === undefined ? { folder: app.folder } : { id });
    if (task?.trim()) chat.submit(task);
    chat.start(typed);

    const restoreConsole = divertConsole((text) => chat.conversation.notice(text, 'warning'));
    const status = await left;
    restoreConsole();
    const { conversation } = chat;
    terminal.release();
    await Promise.race([
      conversation.leave().then(() => conversation.session.settle(SETTLING_MS)),
      sleep(STOPPING_MS),
    ]);
    await chat.printRest();
    if (conversation.isStored) {
      const config = options.config ? ` -c ${JSON.stringify(options.config)}` : '';
      const lead = conversation.approvals.length > 0 ? 'A request still waits for approval. ' : '';
      console.log(`${lead}To resume: armature --resume ${conversation.session.id}${config}`);
    }
    return status;
  } finally {
    await app.close();
  }
}

/** What a library logs would otherwise be written across the screen. */
function divertConsole(show: (text: string) => void): () => void {
  const { log, info, warn, error } = console;
  const diverted = (...parts: unknown[]): void => show(format(...parts));
  Object.assign(console, { log: diverted, info: diverted, warn: diverted, error: diverted });
  return () => Object.assign(console, { log, info, warn, error });
}
