import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { settingsSchema } from '../../../src/config/schema.js';
import { createModels } from '../../../src/providers/index.js';
import { SERVED_PROVIDERS, startModelServer } from '../../support/model-server/index.js';
import { harness } from '../../support/runtime.js';
import { fetchTool, isSummarising, prose } from './support.js';

const WINDOW = 8192;

async function served(provider, script, settings = { context_length: WINDOW }) {
  const server = await startModelServer(provider, script);
  onTestFinished(() => server.close());
  const chosen = { models: { default: { ...server.settings.models.default, ...settings } } };
  const models = createModels(settingsSchema.parse(chosen), {});
  const open = () => {
    const h = harness({ solo: [], tools: [fetchTool], limits: { modelCalls: 500 } });
    h.runtime.modelFor = (agent) => models.forAgent(agent);
    return h;
  };
  return { server, open };
}

const size = fc.oneof(fc.nat(200), fc.nat(30_000));
const step = fc.record({ said: size, results: fc.array(size, { minLength: 1, maxLength: 4 }) });
const turn = fc.record({
  asked: fc.nat(6000),
  steps: fc.array(step, { maxLength: 3 }),
  compacts: fc.boolean(),
});

test.each(SERVED_PROVIDERS)(
  '%s accepts every request of any long session, and each fits the window',
  async (provider) => {
    let replies = [];
    let summarises = true;
    const { server, open } = await served(provider, (request) => {
      if (!isSummarising(request)) return replies.shift();
      return summarises ? 'SUMMARY' : { error: { status: 400 } };
    });
    let compactions = 0;
    const property = fc.asyncProperty(
      fc.array(turn, { minLength: 2, maxLength: 3 }),
      fc.boolean(),
      async (turns, works) => {
        summarises = works;
        const { session, eventsOf } = open();
        let n = 0;
        for (const { asked, steps, compacts } of turns) {
          const toReply = ({ said, results }) => ({
            text: prose(said, '🙂é'),
            chunkSize: 50_000,
            calls: results.map((size) => ({ name: 'fetch', args: { n: n++, size } })),
          });
          replies = [...steps.map(toReply), 'Done'];
          const text = `Request ${n++}: ${prose(asked).toUpperCase()}.`;
          server.requests.length = 0;
          expect(await session.send(text)).toEqual({ status: 'done', text: 'Done' });
          for (const request of server.requests) {
            expect(JSON.stringify(request.raw).length / 3.5).toBeLessThan(WINDOW);
            if (!isSummarising(request))
              expect(request.messages.some((each) => each.text.includes(text))).toBe(true);
          }
          if (compacts)
            await session
              .compact()
              .catch((error) => expect(error.message).toMatch(/too short|left as it is/));
        }
        expect(server.refusals).toEqual([]);
        expect(eventsOf('warning')).toEqual([]);
        compactions += eventsOf('context_compacted').length;
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 8, endOnFailure: true });
    expect(compactions).toBeGreaterThan(8);
  },
);

async function requestAfterCompaction(provider) {
  let n = 0;
  const { server, open } = await served(provider, (request) => {
    if (isSummarising(request)) return 'SUMMARY';
    const compacted = request.messages[0].text.includes('SUMMARY');
    return compacted
      ? 'Done'
      : { text: prose(3000), chunkSize: 5000, calls: [{ name: 'fetch', args: { n: n++, size: 9 } }] };
  });
  await open().session.send('Go');
  return server.requests.map(({ raw }) => JSON.stringify(raw)).slice(-3);
}

test("Anthropic's old thinking is left out after a compaction", async () => {
  const [before, , after] = await requestAfterCompaction('anthropic');
  expect(before).toContain('"thinking"');
  expect(after).toContain('tool_use');
  expect(after).not.toContain('"thinking"');
});

test("Gemini's own signatures outlast a compaction", async () => {
  const [, , after] = await requestAfterCompaction('gemini');
  expect(after).toContain('thoughtSignature');
  expect(after).not.toContain('skip_thought_signature_validator');
});

test("Anthropic's cache stays within reach after a step of many calls", async () => {
  const many = Array.from({ length: 12 }, (_, n) => ({ name: 'fetch', args: { n, size: 9 } }));
  const { server, open } = await served('anthropic', [{ calls: many }, 'Done'], {});
  await open().session.send('Go');
  const { cache_control, system, messages } = server.requests[1].raw;
  expect([cache_control, system[0].cache_control, messages[0].content[0].cache_control]).toEqual(
    Array(3).fill({ type: 'ephemeral' }),
  );
});

test.each([
  ['openai', "This model's maximum context length is 8192 tokens. However, you requested 30000 tokens."],
  ['openai', 'request (30000 tokens) exceeds the available context size (8192 tokens)'],
  ['anthropic', 'prompt is too long: 30000 tokens > 8192 maximum'],
  ['gemini', 'The input token count (30000) exceeds the maximum number of tokens allowed (8192).'],
])('%s: one refusal is enough to fit the window that it states (%#)', async (provider, message) => {
  let refusals = 0;
  let strict = false;
  const script = ({ raw }) => {
    if (!strict || JSON.stringify(raw).length / 4 < WINDOW) return 'Noted';
    refusals++;
    return { error: { status: 400, message } };
  };
  const { session } = (await served(provider, script, {})).open();
  for (let n = 0; n < 4; n++) await session.send(prose(40_000));
  strict = true;
  expect((await session.send('Next')).status).toBe('done');
  expect(refusals).toBe(1);
});
