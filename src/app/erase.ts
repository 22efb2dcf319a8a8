import { rm } from 'node:fs/promises';
import { outputsFolder } from '../config/paths.js';
import { checkedSessionId, type JournalStore } from '../runtime/store.js';
import type { Responses } from './responses.js';

/** The store, with a `delete` that also erases what this machine keeps of the session outside it. */
export function erasingAll(store: JournalStore, responses: Responses, env?: NodeJS.ProcessEnv): JournalStore {
  return {
    ...store,
    async delete(sessionId) {
      // An import that fails deletes what it began, and the files may be those of the original in another store.
      const wasStored = await store.summary(checkedSessionId(sessionId));
      await responses.clear();
      await store.delete(sessionId);
      // Last, since a session that is at work is refused and keeps its files.
      if (wasStored) await rm(outputsFolder(sessionId, env), { recursive: true, force: true });
    },
  };
}
