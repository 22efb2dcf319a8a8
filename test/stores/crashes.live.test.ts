import { expect, it } from 'vitest';
import { workThroughKills } from '../support/crashes.js';
import { STORE_TYPES, withStoreServers } from '../support/stores.js';

const settingsFor = withStoreServers();
const eventNumber = (seq) => `"seq":${seq}\\b`;

it('reaches the same end after one kill, at whichever event', { timeout: 1_800_000 }, async () => {
  const { journal } = await workThroughKills(settingsFor('sqlite'), () => undefined);
  for (const { seq } of journal) {
    const { kills } = await workThroughKills(
      settingsFor('sqlite'),
      (_, soFar) => soFar === 0 && eventNumber(seq),
    );
    expect(kills).toBe(1);
  }
});

it.each(STORE_TYPES)(
  'reaches the same end on %s when every process dies at its first event',
  async (type) => {
    const settings = settingsFor(type, ['redis', 'dynamodb'].includes(type) ? { lease: 0.3 } : {});
    // A call whose every start is fatal would never end, so a second start is let through.
    const { kills, repeats } = await workThroughKills(settings, (journal) => {
      const started = journal.filter(({ type }) => type === 'tool_started').map(({ callId }) => callId);
      return `^(?!.*"tool_started","callId":"(${started.join('|')})").*"seq":`;
    });
    expect(kills).toBeGreaterThan(15);
    expect(repeats).toBeGreaterThanOrEqual(3);
  },
);
