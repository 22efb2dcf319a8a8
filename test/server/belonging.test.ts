import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { JOURNAL_VERSION } from '../../src/runtime/events.js';
import { Journal } from '../../src/runtime/journal.js';
import { Project } from '../../src/server/queue/project.js';
import { History } from '../../src/server/sessions/history.js';
import { LocalRunner } from '../../src/server/sessions/local-runner.js';
import { sqliteStore } from '../../src/stores/index.js';
import { tempFolder } from '../support/temp.js';

vi.mock('node:os', async (original) => ({ ...(await original()), hostname: vi.fn() }));

function sharedStore() {
  const store = sqliteStore(join(tempFolder(), 'sessions.db'));
  onTestFinished(() => store.close());
  const appAt = (folder, project = undefined) => ({
    store,
    folder,
    settings: { server: { project }, store: { type: 'sqlite' } },
    listSessions: store.list,
  });
  const projectOn = (host, name = undefined) => {
    vi.mocked(hostname).mockReturnValue(host);
    return new Project(appAt('/srv/app', name), { roots: async () => [] });
  };
  const begin = async (id, folder, project = undefined, text = 'Hi') => {
    const journal = new Journal(id, store, folder, 'user:1');
    await project?.adopt(journal);
    await journal.append(
      { type: 'session_started', version: JOURNAL_VERSION, folder, owner: 'user:1' },
      { type: 'turn_started', runId: 't1', agent: 'planner', text },
    );
    return journal;
  };
  return { store, appAt, projectOn, begin };
}
const idsIn = async (server) => (await server.list('user:1', 10)).map(({ id }) => id);

test('a session that has made a project stays with its server, and those begun in that project do not', async () => {
  const { store, appAt, begin } = sharedStore();
  await (await begin('moved', '/srv/app')).append({ type: 'folder_changed', folder: '/srv/app/crm' });
  await begin('inner', '/srv/app/crm');
  await begin('other', '/srv/blog');
  const runner = new LocalRunner(appAt('/srv/app'));
  onTestFinished(() => runner.close(0));
  expect(await idsIn(runner.project)).toEqual(['moved']);
  expect(await runner.project.has(await store.summary('moved'))).toBe(true);
});

test('with a queue too, a session that has made a project stays with its server', async () => {
  const { projectOn, begin } = sharedStore();
  const project = projectOn('a');
  await (await begin('moved', '/srv/app', project)).append({
    type: 'folder_changed',
    folder: '/srv/app/crm',
  });
  expect(await idsIn(project)).toEqual(['moved']);
});

test('unnamed projects at one path of two hosts share no session', async () => {
  const { projectOn, begin } = sharedStore();
  const [shop, blog] = [projectOn('a'), projectOn('b')];
  await begin('of-shop', '/srv/app', shop);
  await begin('of-blog', '/srv/app', blog);
  expect([await idsIn(shop), await idsIn(blog)]).toEqual([['of-shop'], ['of-blog']]);
});

test('a project that is given a name keeps its sessions, and shares each from its next turn', async () => {
  const { projectOn, begin } = sharedStore();
  const journal = await begin('early', '/srv/app', projectOn('a'));
  const [here, there] = [projectOn('a', 'shop'), projectOn('b', 'shop')];
  expect([await idsIn(here), await idsIn(there)]).toEqual([['early'], []]);
  await here.adopt(journal);
  expect(await idsIn(there)).toEqual(['early']);
});

test('a journal that was replaced under its id is told afresh', async () => {
  const { store, begin } = sharedStore();
  const history = new History(store);
  await begin('reused', '/srv/app');
  const { startedAt } = await history.narrator('reused');
  await store.delete('reused');
  await expect.poll(Date.now).toBeGreaterThan(startedAt);
  await begin('reused', '/srv/app');
  const afresh = await history.narrator('reused');
  expect(afresh.startedAt).toBeGreaterThan(startedAt);
  expect(await history.narrator('reused')).toBe(afresh);
});

test('a search reaches past the latest sessions', async () => {
  const { projectOn, begin } = sharedStore();
  const project = projectOn('a');
  await begin('oldest', '/srv/app', project, 'Add INVOICES');
  for (const id of ['b', 'c', 'd', 'e', 'f']) await begin(id, '/srv/app', project);
  expect(await project.list('user:1', 1, 'Invoice')).toMatchObject([{ id: 'oldest' }]);
});
