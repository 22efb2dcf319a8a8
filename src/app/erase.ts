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
      if (await store.summary(checkedSessionId(sessionId))) {
        // A session that is at work keeps its files. They go first, so that a delete that fails can be given again.
        const release = await store.claim(sessionId);
        await rm(outputsFolder(sessionId, env), { recursive: true, force: true }).finally(release);
      }
      await responses.clear();
      await store.delete(sessionId);
    },
  };
}
