import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { App } from '../../src/app/app.js';
import { outputsFolder } from '../../src/config/paths.js';
import { importSessions } from '../../src/runtime/archive.js';
import { storeManySessions } from '../support/long-session.js';
import { writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

vi.mock('node:fs/promises', { spy: true });

async function twoWithOutputs() {
  const env = { ARMATURE_HOME: tempFolder() };
  const app = new App({ cwd: tempFolder(), env });
  onTestFinished(() => app.close());
  const ids = await storeManySessions(env.ARMATURE_HOME, app.folder, { count: 2 });
  for (const id of ids) writeFiles(outputsFolder(id, env), { '1/leads.csv': 'name\nAda\n' });
  return { env, store: app.store, ids, kept: () => ids.map((id) => existsSync(outputsFolder(id, env))) };
}

test("deleting a session erases the files that its Python saved, and no other's", async () => {
  const { store, ids, kept } = await twoWithOutputs();
  await store.delete(ids[0]);
  expect(kept()).toEqual([false, true]);
});

test('a delete that is refused erases no file', async () => {
  const { store, ids, kept } = await twoWithOutputs();
  const release = await store.claim(ids[0]);
  await expect(store.delete(ids[0])).rejects.toThrow('at work');
  await release();
  await expect(store.delete('')).rejects.toThrow('A session id has');
  expect(kept()).toEqual([true, true]);
});

test('a delete that cannot erase a file keeps the session, and can be given again', async () => {
  const { store, ids, kept } = await twoWithOutputs();
  const { rm: real } = await vi.importActual('node:fs/promises');
  vi.mocked(rm).mockImplementation((path, options) =>
    path.endsWith(ids[0]) ? Promise.reject(new Error('EBUSY')) : real(path, options),
  );
  await expect(store.delete(ids[0])).rejects.toThrow('EBUSY');
  vi.mocked(rm).mockReset();
  await store.delete(ids[0]);
  expect([kept(), await store.summary(ids[0])]).toEqual([[false, true], undefined]);
});

test('an import that is cut short leaves nothing, and erases no file of the original', async () => {
  const { env, store } = await twoWithOutputs();
  writeFiles(outputsFolder('moved', env), { '1/leads.csv': '' });
  const lines = [
    { format: 'armature-session', version: 1, id: 'moved', events: 1, blobs: 2 },
    { type: 'session_started', at: 1, version: 1, folder: '/app' },
    { key: 'c1', text: 'The first of two' },
  ].map((line) => JSON.stringify(line));
  await expect(importSessions(store, lines).next()).rejects.toThrow('ends in the middle');
  expect(await store.blobKeys('moved')).toEqual([]);
  expect(existsSync(outputsFolder('moved', env))).toBe(true);
});
