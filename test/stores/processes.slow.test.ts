import { expect, it } from 'vitest';
import { markingTeam, workThroughKills } from '../support/crashes.js';
import { STORE_TYPES, withStoreServers } from '../support/stores.js';

const settingsFor = withStoreServers();

it('asks about a command that had its effect just before the kill', async () => {
  const killAfter = (_, kills) => kills === 0 && '"kind":"output".*mark-a';
  const { journal, repeats } = await workThroughKills(settingsFor('sqlite'), killAfter);
  expect(repeats).toBe(1);
  expect(journal.filter(({ status }) => status === 'rejected')).toHaveLength(1);
});

it.each(STORE_TYPES)('lets one of two processes approve a request, on %s', async (type) => {
  const { run, runJson, marks } = await markingTeam(settingsFor(type));
  const { sessionId, approvals } = (await runJson(['Make the marks'])).events.at(-1);
  expect(approvals).toHaveLength(2);
  const results = await Promise.all([1, 2].map(() => run(['approve', sessionId, '--request', 'a1'])));
  expect(results.map(({ exitCode }) => exitCode).sort()).toEqual([2, 3]);
  expect(marks()).toHaveLength(1);
});
