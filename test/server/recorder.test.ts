import { once } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { DamagedSessionError, StoreError } from '../../src/runtime/store.js';
import { Recorder } from '../../src/server/records/recorder.js';

test('closing waits for a copy that is under way', async () => {
  const gate = new EventTarget();
  const store = { getBlob: vi.fn(async () => void (await once(gate, 'open'))), read: async () => [] };
  const recorder = new Recorder({ store }, undefined, vi.fn());
  recorder.note('slow');
  await vi.waitFor(() => expect(store.getBlob).toHaveBeenCalled(), { timeout: 30_000 });
  const closed = vi.fn();
  const closing = recorder.close().then(closed);
  await nextTick();
  expect(closed).not.toHaveBeenCalled();
  gate.dispatchEvent(new Event('open'));
  await closing;
});

async function toldWhen(failure) {
  const read = vi.fn(async (id) => (id === 'first' ? Promise.reject(failure) : []));
  const tell = vi.fn();
  const recorder = new Recorder({ store: { getBlob: async () => undefined, read } }, undefined, tell);
  for (const id of ['first', 'second']) recorder.note(id);
  await recorder.close();
  return { told: tell.mock.calls.flat(), read: read.mock.calls.map(([id]) => id) };
}

test("the store's failure is not blamed on the database", async () => {
  const { told } = await toldWhen(new StoreError('Redis is down.'));
  expect(told).toEqual([expect.stringMatching(/waits for the session store\. Redis is down\.$/)]);
});

test('a damaged session is named, and holds up no other', async () => {
  expect(await toldWhen(new DamagedSessionError('first', 3))).toEqual({
    told: [expect.stringMatching(/^Session first is damaged/)],
    read: ['first', 'second'],
  });
});
