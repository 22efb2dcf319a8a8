import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it, onTestFinished, vi } from 'vitest';
import { LocalEmbedder } from '../../src/memory/embedding/local.js';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { LOCAL_EMBEDDINGS as LOCAL, REAL_EMBEDDINGS as REAL } from '../support/embeddings.js';
import { isRunning } from '../support/processes.js';
import { served } from '../support/server.js';
import { tempFolder } from '../support/temp.js';
import { chatWith } from '../ui/support.js';

const FACTS = [
  'The user has a dog named Rex',
  'Invoices must be numbered by year',
  'Releases go out on Tuesdays',
];

it('finds by meaning with the real model, from the command line and in the chat', async () => {
  const { chat, model, home, cwd } = await chatWith(() => 'Done.', { env: REAL, rows: 40 });
  const { run } = await armatureIn(cwd, undefined, { env: { ...REAL, ARMATURE_HOME: home } });
  for (const fact of FACTS) await run(['memory', 'add', fact]);
  const input = `my pet\nbilling\nwhich weekday do we ship?\n${'puppy '.repeat(2000)}`;
  const { stdout } = await run(['memory', 'search', '--json', '-k', '1'], { input });
  expect(stdout.split('\n').map((line) => JSON.parse(line)[0].text)).toEqual([...FACTS, FACTS[0]]);

  await chat.send('/memory add Backups run at night');
  await expect
    .poll(() => chat.send('/memory list').then(chat.screen), { timeout: 120_000, interval: 2000 })
    .toContain('keywords and meaning');
  await chat.send('Add a model for billing customers, with a bill number');
  await chat.waitFor('Done.');
  expect(model.requests[0].messages[0].text.match(/^- .*/gm)).toEqual([`- ${FACTS[1]}`]);
});

it('recalls by meaning in the server', async () => {
  const home = tempFolder();
  const env = { ...REAL, ARMATURE_HOME: home };
  await (await armatureIn(home, undefined, { env })).run(['memory', 'add', FACTS[0]]);
  const { api, model } = await served(() => 'Done.', { env });
  const asked = async () => {
    await api('POST', '/run', { task: 'My pet puppy' });
    return model.requests.at(-1).messages[0].text;
  };
  await expect.poll(asked, { timeout: 120_000, interval: 1000 }).toContain(FACTS[0]);
});

it('ends the idle model, and starts it again for the next text', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const embedder = new LocalEmbedder({}, REAL);
  onTestFinished(() => embedder.close());
  await embedder.load(() => {});
  const before = await embedder.embed(FACTS);
  const { pid } = embedder.child.process;
  await vi.advanceTimersByTimeAsync(9 * 60_000);
  expect(isRunning(pid)).toBe(true);
  await vi.advanceTimersByTimeAsync(60_000);
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 10_000);
  expect(embedder.isReady).toBe(true);
  expect(await embedder.embed(FACTS)).toEqual(before);
});

it('gives up a long job when it is cancelled, or when its parent has gone', async () => {
  const embedder = new LocalEmbedder({}, REAL);
  onTestFinished(() => embedder.close());
  await embedder.load(() => {});
  const endless = Array(10_000).fill('puppy '.repeat(250));
  await expect(embedder.embed(endless, 'document', AbortSignal.timeout(1000))).rejects.toThrow('timeout');
  expect(await embedder.embed(FACTS)).toHaveLength(3);
  setTimeout(() => embedder.child.process.disconnect(), 1000);
  await expect(embedder.embed(endless)).rejects.toThrow('process ended');
});

it('says what a folder for a model must hold', async () => {
  const embedder = new LocalEmbedder({ model: tempFolder() }, REAL);
  await expect(embedder.load(() => {})).rejects.toThrow(
    /tokenizer\.json'\. embeddings\.model must be a folder/,
  );
  expect([embedder.isReady, embedder.child.isAlive]).toEqual([false, false]);
});

it('answers by keywords while the download stalls, and leaves at once', async () => {
  const silent = createServer(() => {});
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => silent.close().closeAllConnections());
  const env = { ...LOCAL, HF_ENDPOINT: `http://127.0.0.1:${silent.address().port}` };
  const { chat } = await chatWith(() => 'Done.', { cwd: tempFolder(), env });
  await chat.send(`/memory add ${FACTS[1]}`);
  await chat.waitFor('Downloading the embedding model');
  await chat.send('Add an invoice model');
  await chat.waitFor(/Recalled: Invoices.*Done\./s);
  await chat.send('/quit');
  expect(await chat.exited).toBe(0);
});

it('ends a headless run quietly while the docs are still being embedded', async () => {
  const script = [planFor('solidx_agent'), callOf('search_docs', { query: 'scheduled job' }), 'Found.'];
  const { run, model } = await armatureIn(tempFolder(), script, { env: REAL });
  expect(await run(['Look it up', '-l', 'warning'])).toMatchObject({
    exitCode: 0,
    stdout: 'Found.',
    stderr: '',
  });
  expect(model.requests[2].messages.at(-1).text).toContain('Scheduled jobs');
});
