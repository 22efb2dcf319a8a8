import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { armatureIn } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';

const MEGABYTE = 'x'.repeat(1_000_000);
const line = (value) => `${JSON.stringify(value)}\n`;

/** Pipes in a session that has these counts in its header, and `rest` as its later lines. */
async function imported(counts, rest, heap) {
  const { run } = await armatureIn(tempFolder(), undefined, {
    env: { NODE_OPTIONS: `--max-old-space-size=${heap}` },
  });
  function* lines() {
    yield line({ format: 'armature-session', version: 1, id: 'large', ...counts });
    yield line({ type: 'session_started', at: 1, version: 1, folder: '/app' });
    for (let count = 1; count < counts.events + counts.blobs; count++) yield line(rest(count));
  }
  return run(['sessions', 'import', '-'], { input: Readable.from(lines()) });
}

test.each([
  ['too many events', { events: 1e9, blobs: 0 }, /over 1,000,000 events and outputs\. Export a fork/],
  ['too many outputs', { events: 1, blobs: 1e9 }, /over 1,000,000 events and outputs/],
  ['too much in its events', { events: 900_000, blobs: 0 }, /over 200,000,000 characters of events/],
])('a session with %s is refused', async (_, counts, message) => {
  const { exitCode, stderr } = await imported(
    counts,
    () => ({ type: 'warning', at: 1, text: MEGABYTE }),
    256,
  );
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

test('long outputs are stored one by one, so together they may exceed the memory', async () => {
  const { stdout } = await imported(
    { events: 1, blobs: 100 },
    (count) => ({ key: `c${count}`, text: MEGABYTE }),
    64,
  );
  expect(stdout).toBe('Imported large.');
});
