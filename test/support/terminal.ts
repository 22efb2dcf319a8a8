import { setTimeout as sleep } from 'node:timers/promises';
import { spawn } from '@lydell/node-pty';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import { CLI } from './cli.js';

const KEYS: Record<string, string> = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageup: '\x1b[5~',
  pagedown: '\x1b[6~',
  'ctrl+home': '\x1b[1;5H',
  'ctrl+end': '\x1b[1;5F',
};
/** Long enough that the next key is not taken for the rest of a paste or of an escape sequence. */
const BETWEEN_KEYS_MS = 60;
const FRAME_PATIENCE_MS = 3000;

export interface ChatOptions {
  cwd: string;
  /** With PATH and TERM, the whole environment. Give ARMATURE_HOME. */
  env: Record<string, string | undefined>;
  args?: string[];
  cols?: number;
  rows?: number;
  /** What to run in place of the built program. */
  command?: string[];
}

/** Runs the built program in a pty, behind an emulated screen. */
export function startChat({
  cwd,
  env,
  args = [],
  cols = 80,
  rows = 24,
  command = [process.execPath, CLI],
}: ChatOptions) {
  const emulator = new xterm.Terminal({ cols, rows, scrollback: 5000, allowProposedApi: true });
  emulator.loadAddon(new Unicode11Addon());
  emulator.unicode.activeVersion = '11';
  const [file, ...leading] = command;
  const pty = spawn(file, [...leading, ...args], {
    cwd,
    cols,
    rows,
    env: { PATH: process.env.PATH, TERM: 'xterm-256color', ...env } as Record<string, string>,
  });
  let output = '';
  let running = true;
  pty.onData((data) => {
    output += data;
    emulator.write(data);
  });
  /** The exit status, once all the output is on the screen. */
  const exited = new Promise<number>((resolve) =>
    pty.onExit(({ exitCode, signal }) => {
      running = false;
      emulator.write('', () => resolve(signal ? 128 + signal : exitCode));
    }),
  );

  const linesFrom = (first: number) => {
    const buffer = emulator.buffer.active;
    return Array.from({ length: buffer.length - first }, (_, row) =>
      (buffer.getLine(first + row)?.translateToString(true) ?? '').trimEnd(),
    ).join('\n');
  };
  const screen = () => linesFrom(emulator.buffer.active.baseY);

  /** A request for approval shows that it accepts keys by turning its first choice bold. */
  function takesAnswer() {
    const row = screen()
      .split('\n')
      .findLastIndex((line) => line.startsWith(' y allow'));
    const buffer = emulator.buffer.active;
    return (
      row >= 0 &&
      Boolean(
        buffer
          .getLine(buffer.baseY + row)
          ?.getCell(1)
          ?.isBold(),
      )
    );
  }

  /** Waits for text, a pattern or a condition to hold for the screen, and returns the screen. */
  async function waitFor(wanted: string | RegExp | ((screen: string) => boolean), timeoutMs = 20_000) {
    const holds = (text: string) =>
      typeof wanted === 'function'
        ? wanted(text)
        : typeof wanted === 'string'
          ? text.includes(wanted)
          : wanted.test(text);
    for (const deadline = Date.now() + timeoutMs; !holds(screen()); await sleep(10)) {
      if (!running) await exited;
      if ((!running || Date.now() > deadline) && !holds(screen())) {
        throw new Error(`The screen never showed ${wanted}:\n${screen()}`);
      }
    }
    return screen();
  }

  /** Takes names such as `enter`, `pageup` and `ctrl+c`, or a letter. */
  async function press(...keys: string[]) {
    for (const key of keys) {
      const control = /^ctrl\+(.)$/.exec(key)?.[1];
      const before = output.length;
      pty.write(KEYS[key] ?? (control ? String.fromCharCode(control.charCodeAt(0) & 31) : key));
      // Every key draws a frame. Keys that a busy program read together would count as a paste.
      const deadline = Date.now() + FRAME_PATIENCE_MS;
      do await sleep(BETWEEN_KEYS_MS);
      while (running && output.length === before && Date.now() < deadline);
    }
  }

  return {
    pid: pty.pid,
    emulator,
    exited,
    screen,
    waitFor,
    press,
    /** The screen with the scrollback above it. */
    scrollback: () => linesFrom(0),
    /** Every byte that the program has written. */
    output: () => output,
    cursor: () => ({ row: emulator.buffer.active.cursorY, column: emulator.buffer.active.cursorX }),
    type: (text: string) => pty.write(text),
    /** Waits until the chat has loaded. */
    ready: () => waitFor(/ (confirm|human|yolo) · |\? Approval/),
    /** Types a message or a command, and Enter. */
    send: (text: string) => press(text, 'enter'),
    takesAnswer,
    /** Waits until a request for approval accepts keys, and presses these. */
    async answer(...keys: string[]) {
      await waitFor(takesAnswer, 120_000);
      await press(...keys);
    },
    resize(columns: number, height: number) {
      emulator.resize(columns, height);
      pty.resize(columns, height);
    },
    kill: (signal: string) => pty.kill(signal),
    /** Ends the program if it still runs. */
    async close() {
      if (running) pty.kill('SIGTERM');
      await exited;
    },
  };
}
