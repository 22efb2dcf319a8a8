import { readdirSync, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { download } from '../../src/providers/download.js';
import { hubFile, startHub } from '../support/hub.js';
import { tempFolder } from '../support/temp.js';

const content = Buffer.from('weights'.repeat(1000));
const file = hubFile('m.onnx', content);

async function hub(answer, files = [file]) {
  const [statuses, folder] = [[], join(tempFolder(), 'model')];
  const { env, requests } = await startHub(answer);
  const options = { title: 'it', remedy: 'wait', env, onProgress: (text) => statuses.push(text) };
  const fetch = (signal = new AbortController().signal) =>
    download({ name: 'a/b', revision: 'r', files }, folder, { ...options, signal });
  return { requests, statuses, folder, fetch, saved: () => readFileSync(join(folder, file.path)) };
}

const from = (range = '0') => Number(/\d+/.exec(range)[0]);

test('happens once, with its size and progress, even when asked for twice at a time', async () => {
  const { fetch, requests, statuses, saved } = await hub((response) => response.end(content));
  await Promise.all([fetch(), fetch()]);
  expect(requests.map(({ path }) => path)).toEqual(['/a/b/resolve/r/m.onnx']);
  expect(statuses).toEqual(
    expect.arrayContaining(['Downloading it, once (0 MB): 0%', expect.stringMatching(/100%$/)]),
  );
  expect(saved()).toEqual(content);
});

test('is on the disk before it gets its name', async () => {
  const { fetch, folder } = await hub((response) => response.end(content));
  const handle = await open(import.meta.filename);
  await handle.close();
  const seen = [];
  const sync = vi.spyOn(Object.getPrototypeOf(handle), 'sync').mockImplementation(async () => {
    seen.push(...readdirSync(folder));
  });
  onTestFinished(() => sync.mockRestore());
  await fetch();
  expect(seen).toEqual(['m.onnx.part']);
});

test('goes on after each broken connection', async () => {
  const { fetch, requests, saved } = await hub((response, { range }) => {
    response.writeHead(range ? 206 : 200).write(content.subarray(from(range), from(range) + 3000));
    setTimeout(() => response.destroy(), 100);
  });
  await fetch();
  expect(requests.map(({ range }) => range)).toEqual([undefined, 'bytes=3000-', 'bytes=6000-']);
  expect(saved()).toEqual(content);
});

test.each([206, 200])(
  'goes on after it was cancelled, where the hub answers a range with %i',
  async (status) => {
    const { fetch, statuses, requests, saved } = await hub((response, { range }) => {
      if (range) response.writeHead(status).end(content.subarray(status === 206 ? from(range) : 0));
      else response.write(content.subarray(0, 3500));
    });
    const stop = new AbortController();
    const first = fetch(stop.signal);
    await expect.poll(() => statuses.at(-1), { timeout: 30_000 }).toContain('40%');
    stop.abort(new Error('enough'));
    await expect(first).rejects.toThrow(/^enough$/);
    await fetch();
    expect(requests[1].range).toBe('bytes=3500-');
    expect(saved()).toEqual(content);
  },
);

test.each([
  ['arrived damaged', (response) => response.end(Buffer.from(content).reverse())],
  ['longer than it should be', (response) => response.end(`${content}!`)],
  ['answered 403', (response) => response.writeHead(403).end()],
  ['other side closed', (response) => response.write('wei', () => response.destroy())],
])('leaves no finished file when it fails: %s', async (cause, answer) => {
  const { fetch, folder } = await hub(answer);
  await expect(fetch()).rejects.toThrow(cause);
  expect(readdirSync(folder)).not.toContain(file.path);
});

test('asks for nothing that the disk has no room for', async () => {
  const { fetch, requests } = await hub(() => {}, [{ ...file, bytes: 1e15 }]);
  await expect(fetch()).rejects.toThrow(/no room for it.*ARMATURE_CACHE/);
  expect(requests).toEqual([]);
});
