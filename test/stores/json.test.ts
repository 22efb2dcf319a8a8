import { appendFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { openJsonStore } from '../../src/stores/json.js';
import { tempFolder } from '../support/temp.js';

vi.mock('node:fs', { spy: true });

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

it("works in a folder that refuses to change a file's date", async () => {
  const { store, release } = await claimed();
  vi.mocked(utimesSync).mockImplementationOnce(() => {
    throw new Error('EPERM');
  });
  await store.append('s', [event(2)], { id: 's', updatedAt: 2 });
  expect(await store.list({ limit: 1 })).toEqual([{ id: 's', updatedAt: 2 }]);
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

it('lists the newest sessions, whatever the order of their writes and whether or not a copy has redated their files', () =>
  fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(fc.record({ minute: fc.nat(50), here: fc.boolean(), copied: fc.boolean() }), {
        selector: ({ minute }) => minute,
      }),
      fc.integer({ min: 1, max: 4 }),
      async (sessions, limit) => {
        const folder = tempFolder();
        const store = await openJsonStore(folder);
        for (const { minute, here, copied } of sessions) {
          const id = `s${minute}`;
          const summary = { id, folder: here ? '/here' : '/there', updatedAt: minute * 60_000 };
          await store.append(id, [event(1)], summary);
          if (copied) utimesSync(join(folder, 'sessions', id, 'summary.json'), new Date(), new Date());
        }
        const newest = sessions.filter(({ here }) => here).sort((a, b) => b.minute - a.minute);
        expect((await store.list({ folder: '/here', limit })).map(({ id }) => id)).toEqual(
          newest.slice(0, limit).map(({ minute }) => `s${minute}`),
        );
      },
    ),
    { seed: 1, numRuns: 25 },
  ));
