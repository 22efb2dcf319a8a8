import { inspect } from 'node:util';
import { describe, expect, test, vi } from 'vitest';
import { API_KEY, SERVED_PROVIDERS } from '../support/model-server/index.js';
import { ask, scripted, TOOLS, user, withReply } from './harness.js';

const CALLS = [
  { name: 'read', args: { path: 'a "quoted" path/é😀.ts' } },
  { name: 'list', args: {} },
];

describe.each(SERVED_PROVIDERS)('%s', (provider) => {
  test('streams text, and sends the system text, tools and messages', async () => {
    const text = 'Héllo 😀, this arrives in pieces.';
    const { server, model } = await scripted(provider, [{ text, chunkSize: 3 }]);
    const reply = await ask(model);
    expect(reply).toMatchObject({ text, calls: [], finish: 'stop', warnings: [] });
    expect(reply.deltas.length).toBeGreaterThan(5);
    expect(reply.deltas.join('')).toBe(text);
    expect(server.requests).toMatchObject([
      { system: 'Be brief.', tools: ['read', 'list'], messages: [user('Hello')] },
    ]);
    expect(model.id).toBe(`${provider}/${server.settings.models.default.name}`);
    expect(model.contextLength).toBeGreaterThan(30_000);
  });

  test('works with no system text and no tools', async () => {
    const { model } = await scripted(provider, ['Hi']);
    expect((await ask(model, { system: '', tools: [] })).text).toBe('Hi');
  });

  test('returns parallel calls, and answers each', async () => {
    const { server, model } = await scripted(provider, [{ text: 'Looking.', calls: CALLS }, 'Done']);
    const reply = await ask(model);
    expect(reply).toMatchObject({ text: 'Looking.', calls: CALLS, finish: 'stop' });
    await ask(model, { messages: withReply([user('Hello')], reply) });
    expect(server.requests[1]?.messages).toEqual([
      user('Hello'),
      { role: 'assistant', text: 'Looking.', calls: CALLS },
      { role: 'tool', name: 'read', text: 'done' },
      { role: 'tool', name: 'list', text: 'done' },
    ]);
  });

  test('each request starts with the bytes of the one before', async () => {
    const { server, model } = await scripted(provider, () => ({ text: 'Next.', calls: CALLS }));
    let messages = [user('Hello')];
    for (let step = 0; step < 4; step++) messages = withReply(messages, await ask(model, { messages }));
    const bodies = server.requests.map(({ raw: { messages, contents, ...rest } }) =>
      JSON.stringify([rest, messages ?? contents]).slice(0, -2),
    );
    for (const [index, body] of bodies.slice(1).entries()) expect(body).toContain(bodies[index]);
  });

  test('adapts schemas with references, unions and constants', async () => {
    const { server, model } = await scripted(provider, ['Fine']);
    const variant = (op: string, more: object) => ({
      type: 'object',
      properties: { op: { const: op }, ...more },
    });
    const parameters = {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      oneOf: [
        variant('add', { node: { $ref: '#/$defs/node' } }),
        variant('clear', { ids: { type: 'array' }, any: true }),
      ],
      $defs: {
        node: { type: 'object', properties: { label: { type: 'string' }, child: { $ref: '#/$defs/node' } } },
      },
    };
    await ask(model, { tools: [{ name: 'tree', description: 'Edits a tree.', parameters }] });
    const sent = JSON.stringify(server.requests[0]?.raw.tools);
    for (const word of ['add', 'clear', 'label', 'ids']) expect(sent).toContain(`"${word}"`);
  });

  test('reports usage, and prices it as the settings say', async () => {
    const usage = { input: 2_000_000, output: 500_000 };
    const { model } = await scripted(provider, [{ text: 'Hi', usage }], { price: { input: 3, output: 10 } });
    expect(await ask(model)).toMatchObject({ usage, cost: 11 });
  });

  test('sends the limit on output, and reports a reply that reached it', async () => {
    const { server, model } = await scripted(provider, [{ text: 'Cut', finish: 'length' }], {
      max_output_tokens: 777,
    });
    expect((await ask(model)).finish).toBe('length');
    expect(JSON.stringify(server.requests[0]?.raw)).toContain(':777');
  });

  test('returns an empty reply as empty', async () => {
    const { model } = await scripted(provider, [{}]);
    expect(await ask(model)).toMatchObject({ text: '', calls: [], finish: 'stop' });
  });

  test.each([
    ['a reset before the headers', { drop: 'before' }],
    ['a reset in the stream', { text: 'Half', drop: 'during' }],
    ['a stream that just ends', { text: 'Half', drop: 'quietly' }],
    ['an error in the stream', { text: 'Half', streamError: 'Overloaded' }],
    ['HTTP 500', { error: { status: 500 } }],
    ['HTTP 529', { error: { status: 529 } }],
    ["a gateway's page", { error: { status: 502, body: '<html>Bad gateway</html>' } }],
  ] as const)('%s is one attempt, worth another', async (_name, reply) => {
    const { server, model } = await scripted(provider, () => reply);
    await expect(ask(model)).rejects.toMatchObject({ name: 'ModelError', retryable: true });
    expect(server.requests).toHaveLength(1);
  });

  test.each([
    [400, /refused the request.*Scripted failure/],
    [401, /API key/],
    [402, /out of credit/],
    [403, /denied access/],
    [404, /has no model/],
    [413, /too long/],
    [501, /does not offer that.*another server/],
  ])('HTTP %i is final, and says why', async (status, message) => {
    const { model } = await scripted(provider, [{ error: { status } }]);
    await expect(ask(model)).rejects.toMatchObject({
      retryable: false,
      message: expect.stringMatching(message),
    });
  });

  test('passes on the stated delay', async () => {
    const { model } = await scripted(provider, [
      { error: { status: 429, headers: { 'retry-after': '38' } } },
    ]);
    await expect(ask(model)).rejects.toMatchObject({ retryable: true, retryAfterMs: 38_000 });
  });

  test('keeps the key, and terminal codes, out of errors', async () => {
    const script = [
      { error: { status: 401, message: `\x1b[2JBad key ${API_KEY}` } },
      { streamError: `Bad ${API_KEY}` },
    ];
    const { model } = await scripted(provider, script, { api_key: API_KEY });
    for (const _reply of script) {
      const error = await ask(model).catch((thrown) => thrown);
      expect(error.message).toContain('[key]');
      expect(error.message).not.toContain('\x1b');
      expect(inspect(error, { depth: null })).not.toContain(API_KEY);
    }
  });

  test('does not follow a redirect', async () => {
    const other = await scripted(provider, ['Elsewhere']);
    const { model } = await scripted(provider, [
      { error: { status: 307, headers: { location: other.server.url } } },
    ]);
    await expect(ask(model)).rejects.toThrow(`redirects to ${other.server.url}`);
    expect([...other.server.requests, ...other.server.refusals]).toEqual([]);
  });

  test.each(['before', 'during'] as const)(
    'cancelling closes a request that hangs %s the reply',
    async (hang) => {
      const { server, model } = await scripted(provider, [{ text: 'Half', hang }]);
      const controller = new AbortController();
      const reply = ask(model, {}, controller.signal);
      await vi.waitFor(() => expect(server.requests).toHaveLength(1), 10_000);
      const reason = new Error('Interrupted');
      controller.abort(reason);
      await expect(reply).rejects.toBe(reason);
      await server.requests[0]?.closed;
    },
  );

  test.each(['before', 'during'] as const)('silence %s the reply ends at our timeout', async (hang) => {
    const { server, model } = await scripted(provider, [{ text: 'Half', hang }], { timeout: 1000 });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    try {
      const outcome = ask(model).catch((error) => error);
      // In steps, so that any shorter timeout of an SDK's would be met first.
      let settled = false;
      outcome.then(() => (settled = true));
      while (!settled && server.requests.length === 0) await new Promise(setImmediate);
      while (!settled) {
        for (let spin = 0; spin < 20; spin++) await new Promise(setImmediate);
        vi.advanceTimersByTime(100_000);
      }
      expect((await outcome).message).toMatch(/sent nothing for 1000 s.*timeout/);
    } finally {
      vi.useRealTimers();
    }
  });

  test('says when the server is not there', async () => {
    const { server, model } = await scripted(provider, []);
    await server.close();
    // A kept connection fails first, as lost.
    await ask(model).catch(() => {});
    await expect(ask(model, { tools: TOOLS })).rejects.toMatchObject({
      retryable: false,
      message: expect.stringContaining('cannot be reached (ECONNREFUSED)'),
    });
  });
});
