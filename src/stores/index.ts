import { join } from 'node:path';
import type { StoreSettings } from '../config/sections/store.js';
import type { JournalStore } from '../runtime/store.js';

export function sqliteStore(file: string): JournalStore {
  return onFirstUse(async () => (await import('./sqlite.js')).openSqliteStore(file));
}

export function storeFor(_settings: StoreSettings, home: string): JournalStore {
  return sqliteStore(join(home, 'sessions.db'));
}

/** A store that failed to open is tried again at the next use. */
function onFirstUse(open: () => Promise<JournalStore>): JournalStore {
  let opening: Promise<JournalStore> | undefined;
  const store = (): Promise<JournalStore> =>
    (opening ??= open().catch((error) => {
      opening = undefined;
      throw error;
    }));
  return {
    append: async (...args) => (await store()).append(...args),
    read: async (...args) => (await store()).read(...args),
    summary: async (...args) => (await store()).summary(...args),
    list: async (...args) => (await store()).list(...args),
    putBlob: async (...args) => (await store()).putBlob(...args),
    getBlob: async (...args) => (await store()).getBlob(...args),
    blobKeys: async (...args) => (await store()).blobKeys(...args),
    claim: async (...args) => (await store()).claim(...args),
    delete: async (...args) => (await store()).delete(...args),
    warnings: async () => (await store()).warnings?.() ?? [],
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}
