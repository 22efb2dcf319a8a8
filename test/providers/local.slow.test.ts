import { cpSync, readdirSync, renameSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { settingsSchema } from '../../src/config/schema.js';
import { grammarOf, shapeOf } from '../../src/providers/grammar.js';
import { createModels } from '../../src/providers/index.js';
import { convert } from '../../src/providers/local/convert.js';
import { runJob } from '../../src/providers/local/engine.js';
import { quantise, toFloats } from '../../src/providers/local/quantise.js';
import { sendAsText } from '../../src/providers/text-tools.js';
import { InputError } from '../../src/runtime/errors.js';
import { startHub, tinyCheckpoint } from '../support/hub.js';
import { tempFolder } from '../support/temp.js';
import { ask, user } from './harness.js';

function openLocal(model: object, env = {}) {
  const settings = settingsSchema.parse({ models: { default: { provider: 'local', threads: 1, ...model } } });
  return createModels(settings, { ARMATURE_CACHE: tempFolder(), ...env }).forAgent('planning_agent');
}

test('even a model of noise makes only calls that fit the schema', async () => {
  const field = {
    type: 'object',
    properties: {
      hot: { type: 'boolean' },
      kind: { enum: ['a"b', 'é', 3] },
      size: { type: ['integer', 'null'] },
    },
    required: ['kind'],
    additionalProperties: false,
  };
  const parameters = {
    type: 'object',
    properties: { first: field, second: field },
    additionalProperties: false,
  };
  const load = {
    file: join(tempFolder(), 'tiny.gguf'),
    contextLength: 4096,
    threads: 1,
    cache: tempFolder(),
  };
  await convert(tinyCheckpoint(), load.file, () => {});
  // Whether noise calls or answers is chance, so its grammar has the call alone.
  const send = async ({ shape, ...prompt }, attempt) => {
    let text = '';
    const generate = { ...prompt, grammar: grammarOf(shape.anyOf[0]), longestReply: 400 };
    const { finish } = await runJob({ load, generate }, { ...attempt, onText: (piece) => (text += piece) });
    return { text, calls: [], finish };
  };
  const fits = new Ajv({ strict: false }).compile(parameters);
  const tools = [{ name: 'add', description: '', parameters }];
  for (const text of 'abcdefghijkl') {
    const prompt = { system: '', tools, turns: [user(text)] };
    const { calls } = await sendAsText(prompt, { signal: new AbortController().signal }, send);
    expect(calls.map(({ name, args }) => [name, fits(args)])).toEqual([['add', true]]);
  }
});

test('a grammar lets any optional key be left out, and no required one', async () => {
  const { getLlama } = await import('node-llama-cpp');
  const llama = await getLlama({ build: 'never', skipDownload: true, gpu: false });
  onTestFinished(() => llama.dispose());
  const flag = { type: 'boolean' };
  const shape = { type: 'object', properties: { a: flag, b: flag, c: flag }, required: ['b'] };
  const grammar = await llama.createGrammar({ grammar: grammarOf(shape) });
  const allows = (keys) => grammar._testText(`{${[...keys].map((key) => `"${key}":true`).join()}}`);
  expect(['', 'a', 'b', 'c', 'ab', 'ac', 'bc', 'abc', 'bd'].filter(allows)).toEqual(['b', 'ab', 'bc', 'abc']);
});

test('a grammar counts the keys of a map', async () => {
  const { getLlama } = await import('node-llama-cpp');
  const llama = await getLlama({ build: 'never', skipDownload: true, gpu: false });
  onTestFinished(() => llama.dispose());
  const schema = {
    type: 'object',
    additionalProperties: { type: 'null' },
    minProperties: 1,
    maxProperties: 2,
  };
  const grammar = await llama.createGrammar({ grammar: grammarOf(shapeOf(schema)) });
  const allows = (count) => grammar._testText(`{${Array(count).fill('"a":null').join()}}`);
  expect([0, 1, 2, 3].filter(allows)).toEqual([1, 2]);
});

test("each agent's prompt is read once, and a damaged file costs only that", async () => {
  const env = { ARMATURE_CACHE: tempFolder() };
  const model = await openLocal({ name: tinyCheckpoint(), max_output_tokens: 2 }, env);
  const cached = async (word) =>
    (await ask(model, { system: word.repeat(100), tools: [] })).usage.cacheRead > 400;
  expect([await cached('plan '), await cached('make '), await cached('plan ')]).toEqual([false, false, true]);
  const folder = join(env.ARMATURE_CACHE, 'prompts');
  for (const name of readdirSync(folder)) truncateSync(join(folder, name), 5000);
  expect([await cached('make '), await cached('make ')]).toEqual([false, true]);
});

test('a call can be cancelled, and one that is too long is refused; the next still works', async () => {
  const folder = tempFolder();
  await convert(tinyCheckpoint(), join(folder, 'tiny.gguf'), () => {});
  const model = await openLocal({ name: folder, max_output_tokens: 3 });
  expect(model).toMatchObject({ small: true, contextLength: 4096 });
  const stop = new AbortController();
  const options = {
    signal: stop.signal,
    onText() {},
    onWarning() {},
    onStatus: () => stop.abort(new Error('enough')),
  };
  const long = { system: '', tools: [], messages: [user('x'.repeat(3000))] };
  await expect(model.generate(long, options)).rejects.toThrow('enough');
  await expect(ask(model, { messages: [user('x'.repeat(5000))] })).rejects.toThrow('does not fit');
  const count = async (text) => (await ask(model, { tools: [], messages: [user(text)] })).usage.input;
  expect(await count('<|im_end|>')).toBe(await count('<|im_enx|>'));
});

test('a call that waits for another can be cancelled at once', async () => {
  const model = await openLocal({ name: tinyCheckpoint(), max_output_tokens: 3 });
  await ask(model);
  const stop = new AbortController();
  const options = { signal: stop.signal, onText() {}, onWarning() {}, onStatus: () => stop.abort() };
  const first = ask(model).then(() => 'first');
  const second = model.generate({ system: '', tools: [], messages: [] }, options).catch(() => 'second');
  expect([await Promise.race([first, second]), await first]).toEqual(['second', 'first']);
});

test('what is not a model is named, with a remedy', async () => {
  const [empty, cut, several] = [tempFolder(), tinyCheckpoint(), tempFolder()];
  truncateSync(join(cut, 'model.safetensors'), 9000);
  const partial = tinyCheckpoint();
  renameSync(join(partial, 'model.safetensors'), join(partial, 'model-00001-of-00002.safetensors'));
  writeFileSync(join(several, 'a.gguf'), 'This is some other file.');
  cpSync(join(several, 'a.gguf'), join(several, 'b.gguf'));
  for (const [name, cause] of [
    ['absent', 'Name one of qwen3-4b, smollm2-1.7b'],
    [empty, 'holds no model'],
    [cut, 'cut short'],
    [partial, "1 of the model's 2"],
    [several, 'Name one: a.gguf, b.gguf'],
    [join(several, 'a.gguf'), 'could not be loaded as a GGUF model'],
    [tinyCheckpoint({ model_type: 'qwen3' }), 'model_type in config.json'],
  ]) {
    const error = await openLocal({ name }).catch((thrown) => thrown);
    expect([error instanceof InputError, error.message]).toEqual([true, expect.stringContaining(cause)]);
  }
});

test('the smaller model stands in for one that the hub refuses, and nothing is fetched before a call', async () => {
  const { env, requests } = await startHub((response) => response.writeHead(403).end());
  const model = await openLocal({}, env);
  expect(model.id).toBe('local/smollm2-1.7b');
  expect(requests.filter(({ method }) => method !== 'HEAD')).toEqual([]);
  await expect(ask(model)).rejects.toThrow(/answered 403.*HF_ENDPOINT/);
});

test('a quantised weight is within one step of the original', () => {
  const block = fc.float32Array({ minLength: 32, maxLength: 32, min: -100, max: 100, noNaN: true });
  const property = fc.property(block, (weights) => {
    const bytes = quantise(weights);
    const [scale] = toFloats(bytes.slice(0, 2).buffer, 'F16');
    return weights.every((weight, at) => Math.abs(bytes[2 + at] * scale - weight) <= scale + 1e-5);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
