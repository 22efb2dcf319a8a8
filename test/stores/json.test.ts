import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openJsonStore } from '../../src/stores/json.js';
import { tempFolder } from '../support/temp.js';

const event = (seq, text = 'ours') => ({ type: 'warning', text, sessionId: 's', seq, at: seq });

async function claimed() {
  const folder = join(tempFolder(), 'store');
  const store = await openJsonStore(folder);
  const release = await store.claim('s');
  await store.append('s', [event(1)]);
  return { folder, store, release, journal: join(folder, 'sessions/s/events.jsonl') };
}

it('refuses a holder whose session another process has written to, and keeps those events', async () => {
  const { store, release, journal } = await claimed();
  appendFileSync(journal, `${JSON.stringify({ seq: 2, events: [event(2, 'theirs')] })}\n`);
  await expect(store.append('s', [event(2)])).rejects.toThrow('at work');
  expect(await store.read('s', 0)).toEqual([event(1), event(2, 'theirs')]);
  await release();
});

it('writes over a line that was cut off', async () => {
  const { store, release, journal } = await claimed();
  appendFileSync(journal, '{"seq":2,"eve');
  await store.append('s', [event(2)]);
  expect(await store.read('s', 0)).toEqual([event(1), event(2)]);
  await release();
});

it('keeps its files and folders private', async () => {
  const { folder, store, release } = await claimed();
  await store.putBlob('s', 'key', 'text');
  const modes = ['', 'format.json', 'sessions/s/blobs'].map(
    (name) => statSync(join(folder, name)).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o700]);
  await release();
});
