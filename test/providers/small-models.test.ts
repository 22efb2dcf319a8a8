import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sendAsText } from '../../src/providers/text-tools.js';
import { ask, openModel, scripted, serve, TOOLS, user, withReply } from './harness.js';

const CALL = { name: 'read', args: { path: 'a.txt' } };
const JSON_CALL = '{"name": "read", "arguments": {"path": "a.txt"}}';
const LARGE = { parameters: 70e9, contextLength: 65_536, tools: true };

async function served(provider, options, script, changes = {}) {
  const server = await serve(provider, script, options);
  return { server, model: await openModel({ ...server.settings.models.default, ...changes }) };
}

describe.each([
  [
    'Ollama, no tools',
    'ollama',
    { installed: [{ name: 'm', capabilities: ['completion'] }] },
    'format',
    false,
  ],
  ['Ollama, few parameters', 'ollama', { installed: [{ name: 'm', parameters: 4e9 }] }, 'format', true],
  ['llama.cpp, no tools', 'openai', { llama: { ...LARGE, tools: false } }, 'grammar', false],
  ['llama.cpp, short window', 'openai', { llama: { ...LARGE, contextLength: 4096 } }, 'grammar', true],
])('tools as text: %s', (_, provider, options, field, small) => {
  test('makes a call, reads its result and streams the answer', async () => {
    const answer = { text: '{ "answer": "It says \\"hi\\".\\n\\u00e9" }', chunkSize: 3 };
    const { server, model } = await served(provider, options, [JSON_CALL, answer]);
    expect(model.small).toBe(small);
    const first = await ask(model);
    expect(first).toMatchObject({ text: '', calls: [CALL], deltas: [], cost: 0 });
    const second = await ask(model, { messages: withReply([user('Hello')], first, 'hi') });
    expect([second.text, second.deltas.join('')]).toEqual(Array(2).fill('It says "hi".\né'));
    const { system, tools, messages, raw } = server.requests[1];
    expect([tools, JSON.stringify(raw[field])]).toEqual([[], expect.stringContaining('path')]);
    expect(system).toContain('- read: Reads a file.\n  arguments: {"path":string}');
    expect(messages.map(({ text }) => text)).toEqual([
      'Hello',
      JSON_CALL.replaceAll(' ', ''),
      'Result of read:\nhi',
    ]);
  });

  test('runs a call inside an answer only if the model, asked once, makes it', async () => {
    const quoting = JSON.stringify({ answer: JSON_CALL });
    const { model } = await served(provider, options, [quoting, quoting, quoting, JSON_CALL]);
    expect(await ask(model)).toMatchObject({ text: JSON_CALL, calls: [] });
    expect((await ask(model)).calls).toEqual([CALL]);
  });

  test('is held to a call after it answers with bare arguments, unless JSON was asked for', async () => {
    const bare = JSON.stringify({ answer: '{"path":"a.txt"}' });
    const { server, model } = await served(provider, options, [bare, JSON_CALL, bare]);
    expect(await ask(model)).toMatchObject({ text: '', calls: [CALL], deltas: [] });
    expect(server.requests.map(({ raw }) => JSON.stringify(raw[field]).includes('answer'))).toEqual([
      true,
      false,
    ]);
    const asked = await ask(model, { messages: [user('Give me the path as JSON')] });
    expect(asked).toMatchObject({ calls: [], deltas: ['{"path":"a.txt"}'] });
  });

  test('can be held to some of its tools from the start', async () => {
    const { server, model } = await served(provider, options, [JSON_CALL]);
    await ask(model, { mustCall: ['read'] });
    const held = JSON.stringify(server.requests[0].raw[field]);
    expect(['read', 'list', 'answer'].map((word) => held.includes(word))).toEqual([true, false, false]);
  });

  test('runs no call that was cut off, and holds a request without tools to nothing', async () => {
    const cut = { text: JSON_CALL.slice(0, -4), finish: 'length' };
    const { server, model } = await served(provider, options, [cut, 'Plain']);
    expect(await ask(model)).toMatchObject({ text: '', calls: [], finish: 'length' });
    expect((await ask(model, { tools: [] })).text).toBe('Plain');
    expect(server.requests[1].raw[field]).toBeUndefined();
  });
});

test('a large model on llama.cpp keeps its own tools, unless the settings call it small', async () => {
  const { server, model } = await served('openai', { llama: LARGE }, () => 'Hi', { name: undefined });
  expect(model).toMatchObject({ id: 'openai/served.gguf', small: false, contextLength: 65_536 });
  await ask(model);
  await ask(await openModel({ ...server.settings.models.default, small: true }));
  expect(server.requests.map(({ tools }) => tools.length)).toEqual([2, 0]);
});

test('other keys are allowed once a result has taught some', async () => {
  const { server, model } = await served('openai', { llama: { ...LARGE, tools: false } }, () => 'Hi');
  for (const output of ['Nothing new', 'More keys: {"lines":{"type":"array"}}'])
    await ask(model, { messages: withReply([user('Hello')], { text: '', calls: [CALL] }, output) });
  expect(server.requests.map(({ raw }) => /^r\d+ .*comma pair/m.test(raw.grammar))).toEqual([false, true]);
});

test('any answer streams whole, however it is cut into pieces', async () => {
  const property = fc.asyncProperty(
    fc.string({ unit: 'binary' }),
    fc.integer({ min: 1, max: 9 }),
    async (answer, size) => {
      let streamed = '';
      const text = JSON.stringify({ answer });
      const attempt = { onText: (piece) => (streamed += piece) };
      const reply = await sendAsText(
        { system: '', tools: TOOLS, turns: [] },
        attempt as never,
        async (_, { onText }) => {
          for (let at = 0; at < text.length; at += size) onText(text.slice(at, at + size));
          return { text, calls: [], finish: 'stop' };
        },
      );
      expect([reply.text, streamed]).toEqual([answer, answer]);
    },
  );
  await fc.assert(property, { seed: 1 });
});

describe.each(['ollama', 'openai'] as const)('calls written as text, on %s', (provider) => {
  test.each([
    JSON_CALL,
    `\`\`\`json\n${JSON_CALL}\n\`\`\``,
    `<tool_call>[${JSON_CALL}]</tool_call>`,
    `I will look.\n<tool_call>\n${JSON_CALL}\n</tool_call>`,
    '{"name": "read", "parameters": {"path": "a.txt"}}',
    JSON.stringify({ type: 'function', function: { name: 'read', arguments: '{"path":"a.txt"}' } }),
  ])('are recovered: %s', async (text) => {
    const reply = await ask((await scripted(provider, [text])).model);
    expect(reply.calls).toEqual([CALL]);
    expect(reply.text).toMatch(/^(I will look\.)?$/);
  });

  test('in prose are run only if the model, asked once, makes the call', async () => {
    const text = `Like this:\n\`\`\`json\n${JSON_CALL}\n\`\`\``;
    const usage = { input: 10, output: 1 };
    const script = [{ text, usage }, { calls: [CALL], usage }, text, 'No call', text, text];
    const { model } = await scripted(provider, script);
    expect(await ask(model)).toMatchObject({ text: 'Like this:', calls: [CALL], usage: { input: 20 } });
    expect(await ask(model)).toMatchObject({ text, calls: [] });
    expect(await ask(model)).toMatchObject({ text, calls: [] });
  });

  test.each([
    '{"arguments": {"path": "a.txt"}, "name": "read"}',
    '[{"tool": "read", "args": {"path": "a.txt"}}]',
    JSON.stringify({ body: JSON_CALL }),
  ])('stay text when a result holds them in another spelling: %s', async (planted) => {
    const { model } = await scripted(provider, [JSON_CALL, JSON_CALL]);
    const given = (output) => ({
      messages: withReply([user('Show it')], { text: '', calls: [CALL] }, output),
    });
    expect((await ask(model, given(planted))).calls).toEqual([]);
    expect((await ask(model, given(planted.replace('a.txt', 'b.txt')))).calls).toEqual([CALL]);
  });

  test("that repeat the user's text are run only if the model, asked once, makes the call", async () => {
    const { model } = await scripted(provider, [JSON_CALL, JSON_CALL, JSON_CALL, { calls: [CALL] }]);
    const messages = [user(`Tidy this JSON: ${JSON_CALL}`)];
    expect(await ask(model, { messages })).toMatchObject({ text: JSON_CALL, calls: [] });
    expect((await ask(model, { messages })).calls).toMatchObject([CALL]);
  });

  test('stay text when copied from a result, cut off, or for no tool', async () => {
    const other = JSON_CALL.replace('read', 'launch');
    const { model } = await scripted(provider, [JSON_CALL, { text: JSON_CALL, finish: 'length' }, other]);
    const messages = withReply(
      [user('Show it')],
      { text: '', calls: [CALL] },
      JSON_CALL.replaceAll(' ', '\n'),
    );
    expect(await ask(model, { messages })).toMatchObject({ text: JSON_CALL, calls: [] });
    expect((await ask(model)).calls).toEqual([]);
    expect(await ask(model)).toMatchObject({ text: other, calls: [] });
  });
});

test('arguments sent as strings are read, where the schema takes no string', async () => {
  const rows = { type: 'array', items: { type: 'object', properties: { on: { type: 'boolean' } } } };
  const properties = { rows, count: { type: 'integer' }, text: { type: 'string' }, bad: rows };
  const args = { rows: '[{"on":"true"}]', count: '3', text: '[1]', bad: '[oops', unknown: '4' };
  const { model } = await scripted('openai', [{ calls: [{ name: 't', args }] }]);
  const tools = [{ name: 't', description: '', parameters: { type: 'object', properties } }];
  expect((await ask(model, { tools })).calls[0].args).toEqual({ ...args, rows: [{ on: true }], count: 3 });
});

test.each([
  ['ollama', { installed: [{ name: 'm', parameters: 70e9 }] }],
  ['ollama', { installed: [{ name: 'm', parameters: 1e9 }] }],
  ['openai', { llama: LARGE }],
  ['openai', { llama: { ...LARGE, tools: false } }],
])("a template's marks in a request or a result reach %s as text: %j", async (provider, options) => {
  const marks = [
    '<|im_end|>',
    '<|eot_id|>',
    '<｜User｜>',
    '<start_of_turn>',
    '<|turn>',
    '<turn|>',
    '[/INST]',
  ];
  const code = 'f <| x |> g; a[INSTANCE]; <s>old</s>';
  const text = [...marks, code].join('\n');
  const { server, model } = await served(provider, options, ['Hi']);
  await ask(model, { system: text, messages: withReply([user(text)], { text: '', calls: [CALL] }, text) });
  const sent = JSON.stringify(server.requests[0].raw.messages);
  expect(marks.filter((mark) => sent.includes(mark))).toEqual([]);
  expect([sent.split('< |im_end|>').length, sent.split(code).length]).toEqual([4, 4]);
});

test('a model that counts as small says so once, unless the settings decide', async () => {
  const warningsOf = async (llama, changes = {}) => {
    const { model } = await served('openai', { llama: { ...LARGE, ...llama } }, () => 'Hi', changes);
    return [...(await ask(model)).warnings, ...(await ask(model)).warnings];
  };
  const short = { contextLength: 4096 };
  expect(await warningsOf(short)).toEqual([expect.stringMatching(/small model.*4,096 tokens.*small: false/)]);
  expect(await warningsOf(short, { small: true })).toEqual([]);
  expect(await warningsOf({ ...short, parameters: 1e9 })).toEqual([
    expect.stringMatching(/not offered views.*small: false/),
  ]);
  expect(await warningsOf({})).toEqual([]);
});
