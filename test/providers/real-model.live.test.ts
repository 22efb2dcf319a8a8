import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { settingsSchema } from '../../src/config/schema.js';
import { download } from '../../src/providers/download.js';
import { createModels } from '../../src/providers/index.js';
import { convert } from '../../src/providers/local/convert.js';
import { CONTEXT, lacks, startLlamaServer, startOllama } from '../support/real-servers.js';
import { ask, user, withReply } from './harness.js';

const SMOL = {
  name: 'HuggingFaceTB/SmolLM2-135M-Instruct',
  revision: '12fd25f77366fa6b3b4b768ec3050bf629380bac',
  files: (
    [
      ['config.json', 861, '8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a'],
      ['tokenizer.json', 2_104_556, '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c'],
      ['tokenizer_config.json', 3764, '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df'],
      ['model.safetensors', 269_060_552, '5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c'],
    ] as const
  ).map(([path, bytes, sha256]) => ({ path, bytes, sha256 })),
};
const LIGHT = {
  name: 'switch_light',
  description: 'Switches the light.',
  parameters: { type: 'object', properties: { to: { enum: ['on', 'off'] } }, required: ['to'] },
};

const scratch = mkdtempSync(join(tmpdir(), 'armature-model-'));
const file = join(scratch, 'smol.gguf');

beforeAll(async () => {
  const cache = process.env.ARMATURE_CACHE ?? join(import.meta.dirname, '../../node_modules/.cache/armature');
  const folder = join(cache, 'models', SMOL.name, SMOL.revision);
  const options = { title: 'the model', remedy: 'try again', env: process.env, onProgress() {} };
  await download(SMOL, folder, { ...options, signal: new AbortController().signal });
  await convert(folder, file, () => {});
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// The model samples, so what it can do it need not do every time.
const soon = (question) => expect.poll(question, { timeout: 240_000, interval: 1 });

function open(model: object) {
  const all = { threads: 1, context_length: CONTEXT, max_output_tokens: 80, ...model };
  return createModels(settingsSchema.parse({ models: { default: all } }), {
    ARMATURE_CACHE: scratch,
  }).forAgent('x');
}

for (const [name, start] of Object.entries({
  local: async () => ({ stop() {}, model: { provider: 'local', name: file } }),
  ollama: () => startOllama(file, scratch),
  'llama-server': () => startLlamaServer(file),
})) {
  describe.skipIf(name !== 'local' && lacks(name))(`SmolLM2-135M through ${name}`, () => {
    let server;
    let model;
    beforeAll(async () => {
      server = await start();
      model = await open(server.model);
      return server.stop;
    });

    test('streams a right answer', async () => {
      expect(model).toMatchObject({ small: true, contextLength: CONTEXT });
      const question = { tools: [], messages: [user('What is the capital of France?')] };
      await soon(() => ask(model, question)).toMatchObject({
        text: expect.stringContaining('Paris'),
        cost: 0,
      });
      const { deltas, text, usage } = await ask(model, question);
      expect([deltas.join(''), usage.input > 15]).toEqual([text, true]);
    });

    test('makes a valid call, and takes its result', async () => {
      const request = {
        system: 'Always use switch_light.',
        tools: [LIGHT],
        messages: [user('Switch the light on.')],
      };
      const calls = [{ name: LIGHT.name, args: { to: expect.stringMatching(/^(on|off)$/) } }];
      await soon(() => ask(model, request)).toMatchObject({ calls });
      const messages = withReply(request.messages, {
        text: '',
        calls: [{ name: LIGHT.name, args: { to: 'on' } }],
      });
      expect((await ask(model, { ...request, messages })).finish).not.toBe('malformed');
    });

    test('refuses a prompt that is longer than it looks', async () => {
      const messages = [user('1 2 '.repeat(CONTEXT / 2))];
      await expect(ask(model, { tools: [], messages })).rejects.toThrow(/too long|does not fit/);
    });

    test('stops when cancelled, and answers again', async () => {
      const stop = new AbortController();
      const options = { signal: stop.signal, onWarning() {}, onText: () => stop.abort(new Error('enough')) };
      const request = { system: '', tools: [], messages: [user('Tell a long story.')] };
      await expect(model.generate(request, options)).rejects.toThrow('enough');
      expect((await ask(model, { tools: [] })).usage.output).toBeGreaterThan(0);
    });

    test('deals with an unknown name', async () => {
      const opening = open({ ...server.model, name: 'absent' });
      // With one model, llama.cpp answers to any name.
      if (name === 'llama-server') expect((await opening).small).toBe(true);
      else await expect(opening).rejects.toThrow(/no (local )?model absent/);
    });
  });
}

for (const [name, start] of Object.entries({
  ollama: () => startOllama(file, scratch, true),
  'llama-server': () => startLlamaServer(file, true),
})) {
  test.skipIf(lacks(name))(`${name}'s own tool calling takes our history, and gives a call`, async () => {
    const server = await start();
    onTestFinished(async () => void (await server.stop()));
    const model = await open({ ...server.model, small: false, max_output_tokens: 40 });
    const call = { name: LIGHT.name, args: { to: 'on' } };
    // So small a model calls only by copying what it did before.
    let messages = [user('Switch the light on.')];
    for (let round = 0; round < 3; round++)
      messages = [...withReply(messages, { text: '', calls: [call] }), user('Switch the light on.')];
    await soon(() => ask(model, { tools: [LIGHT], messages })).toMatchObject({
      calls: [{ ...call, providerId: expect.any(String) }],
      finish: 'stop',
    });
  });
}
