import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from 'lodash-es';
import { ignoringExit, kibibytesOf, procFile, tickedMs } from './processes.js';
import { loadSources } from './sources.js';

const { startChat } = await loadSources(['test/support/terminal']);

/** The key that is timed. No program shows it by itself, so those on screen are echoes. */
const KEY = 'Z';
const PATIENCE_MS = 60_000;
// The kernel's own echo is turned off first, or it would pass for the program's. A line then starts the clock.
const GATE = ['sh', '-c', 'stty -echo; echo gate; read go; exec "$@"', 'sh'];

/** Starts a program in a 120x40 pty. `began` is the moment at which it was let go. */
export async function launch({ command, cwd, env }, args = []) {
  const chat = startChat({ cwd, env, args, cols: 120, rows: 40, command: [...GATE, ...command] });
  // Programs ask the terminal about itself, and wait for the answers.
  chat.emulator.onData(chat.type);
  chat.emulator.parser.registerOscHandler(10, () => answerColour(10, 'ffff'));
  chat.emulator.parser.registerOscHandler(11, () => answerColour(11, '0000'));
  function answerColour(code, level) {
    chat.type(`\x1b]${code};rgb:${level}/${level}/${level}\x1b\\`);
    return true;
  }
  await chat.waitFor('gate');
  const began = performance.now();
  chat.type('\n');

  const echoes = () => chat.screen().split(KEY).length - 1;

  /** The moment at which the screen first meets a condition. */
  function when(holds) {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new Error(`${command.join(' ')} never got there:\n${chat.screen()}`));
      const timer = setTimeout(fail, PATIENCE_MS);
      const look = () => {
        const now = performance.now();
        // A frame that has arrived in part is not shown yet.
        if (chat.emulator.modes.synchronizedOutputMode || !holds()) return;
        listener.dispose();
        clearTimeout(timer);
        resolve(now);
      };
      const listener = chat.emulator.onWriteParsed(look);
      look();
    });
  }

  return {
    ...chat,
    began,
    echoes,
    when,
    shows: (pattern) => when(() => chat.screen().match(pattern)),
    typeKey: () => chat.type(KEY),
    /** Milliseconds from each of `count` keys to its echo, with one key every `everyMs`. */
    async keyLatencies(count, everyMs) {
      const latencies = [];
      for (let typed = 0; typed < count; typed++) {
        const [before, sent] = [echoes(), performance.now()];
        chat.type(KEY);
        latencies.push((await when(() => echoes() > before)) - sent);
        await sleep(Math.max(0, sent + everyMs - performance.now()));
      }
      return latencies;
    },
    usage: () => usageOf(processesOf(env.HOME)),
    async close() {
      for (const pid of processesOf(env.HOME)) ignoringExit(() => process.kill(Number(pid), 'SIGKILL'));
      await chat.exited;
    },
  };
}

/** Found by the scratch home that they inherit, which also finds a daemon that has left its parent. */
function processesOf(home) {
  return readdirSync('/proc').filter(
    (pid) => /^\d+$/.test(pid) && procFile(pid, 'environ').split('\0').includes(`HOME=${home}`),
  );
}

function usageOf(pids) {
  return {
    cpuMs: sumBy(pids.map(tickedMs), ({ own, children }) => own + children),
    mebibytes: sumBy(pids, (pid) => kibibytesOf(pid, 'VmRSS')) / 1024,
  };
}
