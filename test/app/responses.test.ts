import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { App } from '../../src/app/app.js';
import { promptFolder } from '../../src/providers/local/prompt-folder.js';
import { startModelServer } from '../support/model-server/index.js';
import { tempFolder } from '../support/temp.js';

const REMEMBERED = {
  calls: [{ name: 'remember', args: { memories: [{ text: 'Likes PRIVATE tea', scope: 'user' }] } }],
};

async function twice(cache) {
  const server = await startModelServer('openai', ({ tools }) =>
    tools.includes('remember') ? REMEMBERED : 'Noted',
  );
  const home = tempFolder();
  const env = {
    ...server.env,
    ARMATURE_HOME: home,
    ARMATURE_EMBEDDINGS__PROVIDER: 'none',
    ARMATURE_CONTEXT__CACHE: cache,
  };
  const app = new App({ cwd: tempFolder(), env });
  onTestFinished(() => Promise.all([app.close(), server.close()]));
  const fromCache = [];
  const sessions = [1, 2].map(() => app.newSession(({ cached, agent }) => cached && fromCache.push(agent)));
  for (const session of sessions) {
    await session.send('Hello from me');
    await session.settle(10_000);
  }
  const holdsText = () =>
    readdirSync(home).some(
      (name) => name.startsWith('responses') && readFileSync(join(home, name)).includes('PRIVATE'),
    );
  return { app, sessions, fromCache, holdsText, server };
}

test.each([
  [undefined, ['extractor']],
  ['all', ['planning_agent', 'extractor']],
  ['off', []],
])('with context.cache %s, the cache answers %j', async (cache, agents) => {
  const { fromCache, server } = await twice(cache);
  expect(fromCache).toEqual(agents);
  expect(server.requests).toHaveLength(4 - agents.length);
});

test.each([
  ['forgetting a memory', ({ app }) => app.memory.forget(['1'])],
  ['deleting a session', ({ app, sessions }) => app.store.delete(sessions[0].id)],
])('%s leaves none of its text in the caches', async (_, erase) => {
  const made = await twice();
  expect(made.holdsText()).toBe(true);
  const prompts = promptFolder(made.app.loaded.env);
  mkdirSync(prompts, { recursive: true });
  await erase(made);
  expect([made.holdsText(), existsSync(prompts)]).toEqual([false, false]);
});
