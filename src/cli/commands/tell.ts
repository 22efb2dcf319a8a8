import type { App } from '../../app/app.js';
import { plainText } from '../../runtime/text.js';
import type { CommonOptions } from '../options.js';

/** How a server speaks to whoever runs it: on stderr, and in the log file. */
export function teller(app: App, options: CommonOptions & { fileLogs?: boolean }): (message: string) => void {
  return (message) => {
    if (options.fileLogs !== false) app.log.warn(message);
    if (options.logLevel !== 'error') console.error(plainText(app.redact(message, app.folder)));
  };
}
