import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { groupCommit } from '../../src/stores/sqlite-group.js';

function grouped() {
  const db = new Database(':memory:').exec('CREATE TABLE numbers (n UNIQUE)');
  onTestFinished(() => void db.close());
  const durably = vi.fn((write) => write());
  const group = groupCommit(db, durably);
  const add = (n) => group.join(() => db.prepare('INSERT INTO numbers VALUES (?)').run(n));
  return { durably, add, stored: () => db.prepare('SELECT n FROM numbers').pluck().all() };
}

test('writes that come together wait for the disk once', async () => {
  const { durably, add, stored } = grouped();
  await Promise.all([1, 2, 3].map(add));
  expect([stored(), durably.mock.calls.length]).toEqual([[1, 2, 3], 1]);
});

test('one that is refused fails alone', async () => {
  const { add, stored } = grouped();
  const results = await Promise.allSettled([1, 1, 2].map(add));
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(stored()).toEqual([1, 2]);
});
