import { expect, it } from 'vitest';
import { workThroughKills } from '../support/crashes.js';
import { STORE_TYPES, withStoreServers } from '../support/stores.js';

const settingsFor = withStoreServers();

/** Each process dies at the first call that it starts, or at its `nth` event if that comes sooner. */
function dyingAt(nth) {
  return (journal) => {
    const started = journal.filter(({ type }) => type === 'tool_started').map(({ callId }) => callId);
    // A call whose every start is fatal would never end, so a second start is let through.
    const again = `"tool_started","callId":"(${started.join('|')})"`;
    const early = Array.from({ length: nth - 1 }, (_, index) => journal.length + index + 1);
    return `^(?!.*${again}).*("tool_started"|"seq":(?!(${early.join('|')})[,}]))`;
  };
}

it('reaches the same end when it is killed after every write', async () => {
  const { kills, repeats } = await workThroughKills(settingsFor('sqlite'), dyingAt(1));
  expect(kills).toBeGreaterThan(15);
  expect(repeats).toBeGreaterThanOrEqual(3);
});

it.each(STORE_TYPES)('reaches the same end on %s when each process gets a little way', async (type) => {
  const settings = settingsFor(type, ['redis', 'dynamodb'].includes(type) ? { lease: 0.3 } : {});
  const { kills, repeats } = await workThroughKills(settings, dyingAt(4));
  expect(kills).toBeGreaterThan(5);
  expect(repeats).toBeGreaterThanOrEqual(3);
});
