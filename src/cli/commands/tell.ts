import type { App } from '../../app/app.js';
import { plainText } from '../../runtime/text.js';
import type { CommonOptions } from '../options.js';

/** An outage would otherwise be told once for each request. */
const REPEAT_MS = 60_000;

/** How a server speaks to whoever runs it: on stderr, and in the log file. */
export function teller(app: App, options: CommonOptions & { fileLogs?: boolean }): (message: string) => void {
  let last = { message: '', at: 0 };
  return (message) => {
    if (message === last.message && Date.now() - last.at < REPEAT_MS) return;
    last = { message, at: Date.now() };
    if (options.fileLogs !== false) app.log.warn(message);
    if (options.logLevel !== 'error') console.error(plainText(app.redact(message, app.folder)));
  };
}
