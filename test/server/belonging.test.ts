import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { JOURNAL_VERSION } from '../../src/runtime/events.js';
import { Journal } from '../../src/runtime/journal.js';
import { DamagedSessionError } from '../../src/runtime/store.js';
import { Project } from '../../src/server/queue/project.js';
import { History } from '../../src/server/sessions/history.js';
import { LocalRunner } from '../../src/server/sessions/local-runner.js';
import { sqliteStore } from '../../src/stores/index.js';
import { storeManySessions } from '../support/long-session.js';
import { tempFolder } from '../support/temp.js';

vi.mock('node:os', async (original) => ({ ...(await original()), hostname: vi.fn() }));

function sharedStore() {
  const home = tempFolder();
  const store = sqliteStore(join(home, 'sessions.db'));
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
  const begin = async (id, folder, project = undefined, text = 'Hi', call = undefined) => {
    const journal = new Journal(id, store, folder, 'user:1');
    await project?.adopt(journal);
    await journal.append(
      { type: 'session_started', version: JOURNAL_VERSION, folder, owner: 'user:1' },
      { type: 'turn_started', runId: 't1', agent: 'planner', text, call },
    );
    return journal;
  };
  const ask = async (id) =>
    (await begin(id, '/srv/app', undefined, 'Hi', { id: 'c1', name: 'bash', args: {} })).append({
      type: 'approval_requested',
      approval: {
        id: 'a1',
        callId: 'c1',
        tool: 'bash',
        args: {},
        preview: { title: 'Run', risk: 'execute' },
      },
    });
  const history = () => {
    const runner = new LocalRunner(appAt('/srv/app'));
    onTestFinished(() => runner.close(0));
    return new History(store, runner, { idsOf: () => [], openedAt() {} });
  };
  return { home, store, appAt, projectOn, begin, ask, history };
}
const idsIn = async (server) => (await server.list({ owner: 'user:1', limit: 10 })).map(({ id }) => id);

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
  expect(await project.list({ owner: 'user:1', limit: 1, search: 'Invoice' })).toMatchObject([
    { id: 'oldest' },
  ]);
});

test('the inbox has a request however many sessions came after it', async () => {
  const { home, store, ask, history } = sharedStore();
  const past = vi.spyOn(Date, 'now').mockReturnValue(1000);
  await ask('oldest');
  past.mockRestore();
  await storeManySessions(home, '/srv/app', { count: 2001, owner: 'user:1' });
  expect((await store.summary('oldest')).status).toBe('waiting');
  expect(await history().inbox('user:1')).toMatchObject([{ session_id: 'oldest', approval_id: 'a1' }]);
});

test('a damaged session takes neither the list nor the inbox with it, and is listed to be deleted', async () => {
  const { store, ask, history } = sharedStore();
  for (const id of ['damaged', 'whole']) await ask(id);
  const { read } = store;
  store.read = (id, after) =>
    id === 'damaged' ? Promise.reject(new DamagedSessionError(id, 2)) : read(id, after);
  expect(await history().inbox('user:1')).toMatchObject([{ session_id: 'whole' }]);
  const listed = await history().list('user:1', { limit: 9 });
  expect(listed.filter(({ turn_count }) => turn_count > 0)).toHaveLength(2);
});
