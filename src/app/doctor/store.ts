import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { armatureHome } from '../../config/paths.js';
import type { JournalStore } from '../../runtime/store.js';
import { storeFor, storePath } from '../../stores/index.js';
import { configured, type Verdict } from './check.js';

export const store = configured(({ loaded: { settings, env } }) => [
  {
    name: 'Sessions',
    essential: true,
    remedy: 'Mend that, or keep sessions elsewhere: see store in the settings.',
    async run() {
      const { type } = settings.store;
      const home = armatureHome(env);
      const path = (type === 'sqlite' || type === 'json') && storePath(settings.store, home);
      if (path) accessSync(nearestExisting(path), constants.W_OK);
      // Opening it would make it.
      if (path && !existsSync(path)) {
        if (type === 'sqlite') new (await import('better-sqlite3')).default(':memory:').close();
        return { status: 'ok', detail: `${type}, to be kept in ${path}` };
      }
      const opened = storeFor({ ...settings.store, asFound: true }, home, env);
      return ask(opened, path ? `${type}, in ${path}` : `${type} answers`).finally(() => opened.close());
    },
  },
]);

async function ask(opened: JournalStore, detail: string): Promise<Verdict> {
  try {
    await opened.list({ limit: 1 });
  } catch (error) {
    if ((error as Error).cause !== 'ResourceNotFoundException') throw error;
    return { status: 'off', detail: 'dynamodb answers, and its table is created when first needed' };
  }
  const warnings = (await opened.warnings?.()) ?? [];
  if (warnings.length === 0) return { status: 'ok', detail };
  return {
    status: 'warning',
    detail: warnings.join('\n'),
    remedy: 'Mend that, or choose another store.type.',
  };
}

function nearestExisting(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}
