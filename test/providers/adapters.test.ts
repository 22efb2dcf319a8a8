import { describe, expect, test } from 'vitest';
import { ask, openModel, scripted, serve, user, withReply } from './harness.js';

describe.each(['gemini', 'anthropic', 'openai'] as const)('%s', (provider) => {
  test('cached tokens count as input, and cost less', async () => {
    const usage = { input: 10_000, output: 100 };
    const { model } = await scripted(provider, [
      { text: 'a', usage },
      { text: 'b', usage: { ...usage, cacheRead: 9000 } },
    ]);
    const [fresh, cached] = [await ask(model), await ask(model)];
    expect(cached.usage).toMatchObject({ ...usage, cacheRead: 9000 });
    expect(cached.cost).toBeGreaterThan(0);
    expect(cached.cost).toBeLessThan(Number(fresh.cost) / 2);
  });

  test('a blocked reply is refused, with the reason', async () => {
    const { model } = await scripted(provider, [{ finish: 'refused' }]);
    expect(await ask(model)).toMatchObject({ finish: 'refused', finishDetail: expect.any(String) });
  });
});

test.each(['anthropic', 'openai'] as const)(
  '%s: broken arguments stay text, and can be replayed',
  async (provider) => {
    const { model } = await scripted(provider, [{ calls: [{ name: 'read', args: '{"path": ' }] }, 'Sorry']);
    const reply = await ask(model);
    expect(reply.calls).toMatchObject([{ args: '{"path": ' }]);
    expect((await ask(model, { messages: withReply([user('Hello')], reply) })).text).toBe('Sorry');
  },
);

describe('gemini', () => {
  const limited = (quotaId: string) => ({
    error: {
      status: 429,
      message: 'You exceeded your current quota, please check your plan and billing details.',
      fields: { details: [{ violations: [{ quotaId }] }, { retryDelay: '38.5s' }] },
    },
  });

  test("a minute's quota gives its delay, and a day's is final although it quotes one", async () => {
    const { model } = await scripted('gemini', [
      limited('RequestsPerMinutePerProject'),
      limited('RequestsPerDayPerProject'),
    ]);
    await expect(ask(model)).rejects.toMatchObject({ retryable: true, retryAfterMs: 38_500 });
    await expect(ask(model)).rejects.toMatchObject({
      retryable: false,
      message: expect.stringContaining('daily quota'),
    });
  });

  test('reports a malformed call, a blocked prompt and a continuation, in one request each', async () => {
    const thought = {
      content: { parts: [{ text: 'Hmm', thought: true }, { text: 'Part' }] },
      finishReason: 'CONTINUATION',
    };
    const { model } = await scripted('gemini', [
      { finish: 'malformed' },
      { events: [{ promptFeedback: { blockReason: 'BLOCKLIST' } }] },
      { events: [{ candidates: [thought] }] },
    ]);
    expect((await ask(model)).finish).toBe('malformed');
    expect(await ask(model)).toMatchObject({ finish: 'refused', finishDetail: 'BLOCKLIST' });
    expect(await ask(model)).toMatchObject({ finish: 'length', text: 'Part', cost: null });
  });
});

describe('anthropic', () => {
  test('asks for caching, and prices a write to the cache', async () => {
    const usage = { input: 100_000, output: 0, cacheWrite: 100_000 };
    const { server, model } = await scripted('anthropic', [{ text: 'a', usage }]);
    expect((await ask(model)).cost).toBeCloseTo(0.1 * 2 * 1.25);
    expect(server.requests[0]?.raw).toMatchObject({
      cache_control: { type: 'ephemeral' },
      system: [{ cache_control: {} }],
    });
  });

  test('spent credit is final', async () => {
    const { model } = await scripted('anthropic', [
      { error: { status: 400, message: 'Your credit balance is too low.' } },
    ]);
    await expect(ask(model)).rejects.toMatchObject({
      retryable: false,
      message: expect.stringContaining('out of credit'),
    });
  });
});

describe('openai', () => {
  const chunks = (...deltas: object[]) => ({
    events: [...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [{ finish_reason: 'stop' }] }],
  });
  const fragments = (...calls: object[]) => chunks(...calls.map((call) => ({ tool_calls: [call] })));
  const start = (path: string) => ({ name: 'read', arguments: `{"path":"${path}` });
  const end = { function: { arguments: '"}' } };

  test.each([
    ['no index', [{ id: 'a', function: start('a') }, end, { id: 'b', function: start('b') }, end]],
    [
      'index 0 for all',
      [{ id: 'a', function: start('a') }, end, { id: 'b', function: start('b') }, end].map((call) => ({
        ...call,
        index: 0,
      })),
    ],
    [
      'interleaved pieces',
      [
        { index: 0, id: 'a', function: start('a') },
        { index: 1, id: 'a', function: start('b') },
        { index: 0, ...end },
        { index: 1, ...end },
      ],
    ],
    ['objects and no ids', ['a', 'b'].map((path) => ({ function: { name: 'read', arguments: { path } } }))],
  ])('reads calls sent with %s', async (_name, calls) => {
    const { model } = await scripted('openai', [fragments(...calls)]);
    expect((await ask(model)).calls).toMatchObject(
      ['a', 'b'].map((path) => ({ name: 'read', args: { path } })),
    );
  });

  test("returns a compatible server's own fields to it", async () => {
    const call = { id: 'a', function: { name: 'list' }, extra_content: { signature: 's' } };
    const { server, model } = await scripted('openai', [
      chunks({ reasoning_content: 'Hmm' }, { tool_calls: [call] }),
      'Done',
    ]);
    await ask(model, { messages: withReply([user('Hello')], await ask(model)) });
    expect(server.requests[1]?.raw.messages[2]).toMatchObject({
      reasoning_content: 'Hmm',
      tool_calls: [call],
    });
  });

  test.each(['my-model', 'gpt-oss-20b'])('the price of %s on an unknown server is unknown', async (name) => {
    const { model } = await scripted('openai', ['Hi'], { name });
    expect((await ask(model)).cost).toBeNull();
  });

  test('with no usage reported, the count is estimated and the cost is unknown', async () => {
    const { model } = await scripted('openai', [chunks({ content: 'Hi' })]);
    const { usage, cost } = await ask(model);
    expect([usage.input > 0, cost]).toEqual([true, null]);
  });

  test.each([
    ['no finish reason', { events: [{ choices: [{ delta: { content: 'Hi' } }] }] }],
    ['a list of parts', chunks({ content: [{ type: 'thinking' }, { type: 'text', text: 'Hi' }] })],
    ['no stream', { error: { status: 200, body: '{"choices": [{"message": {"content": "Hi"}}]}' } }],
    [
      'comments, CRLF and no last blank line',
      {
        error: {
          status: 200,
          body: ': wait\r\n\r\ndata:{"choices":[{"delta":{"content":"Hi"}}]}\r\n\r\ndata: [DONE]',
        },
      },
    ],
  ])('reads a reply with %s', async (_name, reply) => {
    const { model } = await scripted('openai', [reply]);
    expect(await ask(model)).toMatchObject({ text: 'Hi', deltas: ['Hi'], finish: 'stop' });
  });

  test.each([
    ['\n<think>Is it <b>?</think>\n\nNo <think> here.', 'No <think> here.'],
    ['<thin ice>', '<thin ice>'],
    ['<th', '<th'],
  ])('leaves out only the reasoning that leads a reply, however it is split: %j', async (text, answer) => {
    const script = [1, 3, 100].map((chunkSize) => ({ text, chunkSize }));
    const { model } = await scripted('openai', script);
    for (const _ of script) {
      const reply = await ask(model);
      expect([reply.text, reply.deltas.join('')]).toEqual([answer, answer]);
    }
  });

  test("does not offer OpenAI's models for another server", async () => {
    const { model } = await scripted('openai', [{ error: { status: 404 } }], { name: 'my-model' });
    await expect(ask(model)).rejects.toThrow('Check the name, and base_url');
  });

  test('a spent quota is final although its status is 429', async () => {
    const { model } = await scripted('openai', [
      { error: { status: 429, fields: { code: 'insufficient_quota' } } },
    ]);
    await expect(ask(model)).rejects.toMatchObject({
      retryable: false,
      message: expect.stringContaining('out of credit'),
    });
  });

  test('a web page in place of a reply points at base_url', async () => {
    const page = { status: 200, headers: { 'content-type': 'text/html' }, body: '<html></html>' };
    const { model } = await scripted('openai', [{ error: page }]);
    await expect(ask(model)).rejects.toThrow('Check base_url');
  });
});

describe('ollama', () => {
  const step = { text: '', calls: [{ name: 'read', args: { path: 'a' } }] };

  test('states the context size, within what the model was trained for', async () => {
    const server = await serve('ollama', ['Hi'], { installed: [{ name: 'small', contextLength: 8192 }] });
    const model = await openModel({ ...server.settings.models.default, context_length: 128_000 });
    await ask(model);
    expect(model.contextLength).toBe(8192);
    expect(server.requests[0]?.raw).toMatchObject({
      options: { num_ctx: 8192 },
      truncate: false,
      shift: false,
    });
  });

  test('fits a long history, keeping the system text, the request and the latest step, and says so', async () => {
    const { server, model } = await scripted('ollama', ['Hi'], { context_length: 4096 });
    let messages = [user('An old request'), ...withReply([], step), user('The request')];
    for (let count = 0; count < 20; count++) messages = withReply(messages, step, 'word '.repeat(400));
    messages = withReply(messages, step, `START${'x'.repeat(100_000)}END`);
    const { warnings } = await ask(model, { messages });
    expect(warnings).toEqual([expect.stringMatching(/left out.*4,096 tokens.*context_length/)]);
    expect(server.requests[0]).toMatchObject({
      system: 'Be brief.',
      messages: [
        user('The request'),
        step,
        { text: expect.stringMatching(/^STARTx+\n.*left out.*\nx+END$/) },
      ],
    });
  });

  test('refuses a request that cannot fit, without sending it', async () => {
    const { server, model } = await scripted('ollama', [], { context_length: 2048 });
    await expect(ask(model, { messages: [user('word '.repeat(5000))] })).rejects.toThrow('does not fit');
    expect(server.refusals).toEqual([]);
  });

  test('warns when the server read far less than was sent', async () => {
    const { model } = await scripted('ollama', [
      'Fine',
      { text: 'Made up', usage: { input: 900, output: 2 } },
    ]);
    const messages = [user('word '.repeat(5000))];
    expect((await ask(model, { messages })).warnings).toEqual([]);
    expect((await ask(model, { messages })).warnings).toEqual([expect.stringContaining('read 900 tokens')]);
  });

  test('names a model that is missing, and prices none from the cloud', async () => {
    const installed = [{ name: 'far', remote_host: 'elsewhere' }];
    const server = await serve('ollama', ['Hi'], { installed });
    const named = (name: string) => openModel({ ...server.settings.models.default, name });
    await expect(named('absent')).rejects.toThrow('ollama pull absent');
    expect((await ask(await named('far'))).cost).toBeNull();
  });
});
