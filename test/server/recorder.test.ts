import { once } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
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
