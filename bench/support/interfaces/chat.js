import { launch } from '../chat-driver.js';
import { onTestFinished } from '../cleanup.js';

export const title = 'Chat';
const AT_REST = '› Describe an app or a change';
const ASKING = '\n y allow';

/** A turn's `text` is the screen, and a turn that fails shows only there. `terminal` is that of chat-driver.js. */
export async function start(place) {
  const args = place.session ? ['--resume', place.session] : [];
  const terminal = await launch({ command: place.program(), cwd: place.folder, env: place.env }, args);
  onTestFinished(() => {
    terminal.kill('SIGTERM');
    return terminal.exited;
  });
  await terminal.shows(/ (confirm|human|yolo) · |\? Approval/);

  const has = (wanted) =>
    typeof wanted === 'string' ? terminal.screen().includes(wanted) : wanted.test(terminal.screen());
  const ended = async (until) => {
    await terminal.when(() => has(until ?? '') && (has(AT_REST) || has(ASKING)));
    return { text: terminal.screen(), waiting: has(ASKING) };
  };
  const enter = async (text) => {
    await place.untimed(async () => {
      terminal.type(`\x1b[200~${text}\x1b[201~`);
      await terminal.when(() => !has(AT_REST));
    });
    terminal.type('\r');
  };
  return {
    terminal,
    /** With `until`, the time also runs until this text or pattern shows. */
    async send(text, { until } = {}) {
      await enter(text);
      return ended(until);
    },
    async approve({ until } = {}) {
      // A request takes no answer at first, so that typing cannot answer it.
      await place.untimed(() => terminal.when(terminal.takesAnswer));
      terminal.type('y');
      await terminal.when(() => !terminal.takesAnswer());
      return ended(until);
    },
    /** A slash command, until the screen shows this text or pattern. */
    async command(line, until) {
      await enter(`${line} `);
      await terminal.when(() => has(until));
      return { text: terminal.screen(), waiting: has(ASKING) };
    },
  };
}
