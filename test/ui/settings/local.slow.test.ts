import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { startHub, tinyCheckpoint } from '../../support/hub.js';
import { tempFolder } from '../../support/temp.js';
import { command, homeWith, serverFor } from './support.js';

async function firstRun(answer) {
  const hub = await startHub(answer);
  const home = await homeWith(undefined, { ...hub.env, ARMATURE_CACHE: tempFolder() });
  const chat = home.start();
  await chat.waitFor('▸ Local model');
  return { ...home, chat, fetched: () => hub.requests.filter(({ method }) => method === 'GET') };
}

test('the first run offers a local model with its size, and downloads only when told to', async () => {
  const { chat, fetched } = await firstRun((response, { method, path }) => {
    if (path.includes('Qwen')) response.writeHead(403).end();
    else if (method === 'HEAD') response.end();
  });
  await chat.press('enter');
  expect(await chat.waitFor('▸ smollm2-1.7b')).toMatch(/Not\s+qwen3-4b.*downloads 3\.4 GB/s);
  expect(fetched()).toEqual([]);
  await chat.press('enter');
  await chat.waitFor('Downloading smollm2-1.7b, once (3.4 GB): 0%');
  await chat.press('escape');
  await chat.waitFor('Nothing was saved');
});

test("a folder of the user's own is converted, tried and saved, and /model asks before a download", async () => {
  const { chat, saved, fetched } = await firstRun((response) => response.end());
  const name = tinyCheckpoint();
  await chat.press('enter');
  await chat.waitFor('Which model should run');
  await chat.press(name, 'enter');
  await chat.waitFor('your model.');
  expect(parse(saved()).models.default).toMatchObject({ provider: 'local', name });
  await command(chat, '/model local/smollm2-1.7b', '▸ smollm2-1.7b');
  expect(fetched()).toEqual([]);
});

test('an address needs no http://', async () => {
  const server = await serverFor('openai', ['OK']);
  const { chat, saved } = await firstRun(() => {});
  await chat.press('another', 'enter');
  await chat.waitFor("server's address");
  await chat.press(server.url.replace('http://', ''), 'enter');
  await chat.waitFor('Paste your API key');
  await chat.press('enter');
  await chat.waitFor('Which model');
  await chat.press('enter');
  await chat.waitFor('is now your model');
  expect(parse(saved()).models.default.base_url).toBe(server.url);
});
