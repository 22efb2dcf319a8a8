import { spawnSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { thisProcess } from '../../src/stores/process-id.js';
import { openSqliteStore } from '../../src/stores/sqlite.js';
import { tempFolder } from '../support/temp.js';

function opened() {
  const file = join(tempFolder(), 'home', 'sessions.db');
  const store = openSqliteStore(file);
  const raw = new Database(file);
  onTestFinished(() => raw.close() && store.close());
  return { file, store, raw };
}
const event = (sessionId, seq) => ({ type: 'warning', text: `naïve 🙂 ${seq}`, sessionId, seq, at: seq });

it('appends all or nothing, and refuses a taken sequence number', async () => {
  const { store } = opened();
  await store.append('s', [event('s', 1), event('s', 2)]);
  await expect(store.append('s', [event('s', 2), event('s', 3)])).rejects.toThrow('at work');
  expect(await store.read('s', 1)).toEqual([event('s', 2)]);
});

it('lists sessions newest first, by folder or the start of an id', async () => {
  const { store } = opened();
  for (const [id, folder, updatedAt] of [
    ['ab1', '/x', 1],
    ['ab2', '/y', 3],
    ['cd3', '/x', 2],
  ]) {
    await store.append(id, [event(id, 1)], {
      id,
      folder,
      updatedAt,
      title: id,
      status: 'done',
      isConversation: true,
    });
  }
  const ids = async (filter) => (await store.list({ limit: 9, ...filter })).map(({ id }) => id);
  expect(await ids({})).toEqual(['ab2', 'cd3', 'ab1']);
  expect(await ids({ folder: '/x' })).toEqual(['cd3', 'ab1']);
  expect(await ids({ idPrefix: 'ab', limit: 1 })).toEqual(['ab2']);
  expect(await ids({ idPrefix: '%' })).toEqual([]);
});

it("honours a living process's claim, and takes over a dead one's", async () => {
  const { store, raw } = opened();
  const release = await store.claim('s');
  await expect(store.claim('s')).rejects.toThrow(`at work in process ${process.pid}`);
  await release();
  raw.prepare('INSERT INTO claims VALUES (?, ?, ?)').run('s', spawnSync('true').pid, thisProcess().bootedAt);
  await expect(store.claim('s')).resolves.toBeTypeOf('function');
});

it('takes over the claim of a killed process that had this same id, as happens in a container', async () => {
  const { store, raw } = opened();
  raw.prepare('INSERT INTO claims VALUES (?, @pid, @bootedAt)').run('s', thisProcess());
  await expect(store.claim('s')).resolves.toBeTypeOf('function');
});

it('keeps the file private', () => {
  expect(statSync(opened().file).mode & 0o077).toBe(0);
});

it('names the file when it is damaged or from a later release', () => {
  const { file, raw } = opened();
  raw.pragma('user_version = 99');
  expect(() => openSqliteStore(file)).toThrow('newer Armature');
  const damaged = join(tempFolder(), 'sessions.db');
  writeFileSync(damaged, 'not a database, but long enough to be read as a header of one'.repeat(9));
  expect(() => openSqliteStore(damaged)).toThrow(damaged);
});

it('has the starts of calls that come together committed before it answers, and refuses a stale one alone', async () => {
  const { store, raw } = opened();
  const ids = ['a', 'stale', 'b'];
  const releases = await Promise.all(ids.map((id) => store.claim(id)));
  for (const id of ids) await store.append(id, [event(id, 1)]);
  const starts = raw.prepare("SELECT count(*) FROM batches WHERE events LIKE '%tool_started%' || ? || '%'");
  const start = async (id) => {
    const seq = id === 'stale' ? 1 : 2;
    await store.append(id, [{ type: 'tool_started', preview: { risk: 'write' }, sessionId: id, seq }]);
    return starts.pluck().get(`"sessionId":"${id}"`);
  };
  expect(await Promise.allSettled(ids.map(start))).toMatchObject([
    { value: 1 },
    { reason: { name: 'SessionBusyError' } },
    { value: 1 },
  ]);
  await Promise.all(releases.map((release) => release()));
});
