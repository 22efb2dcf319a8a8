import { App } from '../app/app.js';
import { plainText } from '../runtime/text.js';
import type { LogLevel } from '../telemetry/log.js';

export interface CommonOptions {
  config?: string;
  logLevel: LogLevel;
  json?: boolean;
  yes?: boolean;
  /** For the audit trail, where it is not the command line. */
  frontEnd?: string;
  /** Whether a model will work, which the project's AGENTS.md files and skills would guide. */
  guided?: boolean;
}

/** Runs a headless command with the app open, and says first what is doubtful in the settings. */
export async function withApp<T>(options: CommonOptions, use: (app: App) => Promise<T>): Promise<T> {
  const app = new App({
    settingsFile: options.config,
    mode: options.yes ? 'yolo' : undefined,
    logLevel: options.logLevel,
    frontEnd: options.frontEnd,
  });
  try {
    if (options.logLevel !== 'error') {
      for (const warning of app.loaded.warnings) console.error(`Warning: ${plainText(warning)}`);
      const { untrustedNotice } = await import('../app/trust.js');
      const untrusted = untrustedNotice(app, '"armature trust"', { guidance: options.guided ?? false });
      if (untrusted) console.error(plainText(untrusted));
      app.memory.listen({ onNotice: (text) => console.error(plainText(text)) });
    }
    return await use(app);
  } finally {
    await app.close();
  }
}
