import { join } from 'node:path';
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

export function tellOfIgnoredVariables({ loaded }: App, tell: (message: string) => void): void {
  const { folder, forServers } = loaded.folderEnv;
  const ignored = forServers.filter((name) => !loaded.env[name]).join(' and ');
  if (!ignored) return;
  tell(
    `Ignored until you trust ${join(folder, '.env')}: ${ignored}, which can decide who gets in. Review with "armature trust" in that folder, then start again.`,
  );
}
