import { expect, test } from 'vitest';
import { cluster } from '../../support/cluster.js';

const env = { ARMATURE_SEAL_KEY: 'one-key-for-all-the-servers' };
const WARNING = /has another seal key.*Set ARMATURE_SEAL_KEY/;

test('servers whose seal keys differ both say so at the start, and those that share one do not', async () => {
  const { add } = await cluster(() => 'Fine.');
  // A turn passes through Redis after the greetings, so by its end they have been heard.
  const saidBy = async (server) => {
    await server.api('POST', '/run', { task: 'Hello' });
    return (await server.stop()).stderr;
  };
  const first = await add({ env });
  expect(await saidBy(await add({ env }))).not.toMatch(WARNING);
  expect(await saidBy(await add())).toMatch(WARNING);
  expect(await saidBy(first)).toMatch(WARNING);
}, 120_000);
