import { expect, test } from 'vitest';
import { settingsSchema } from '../../src/config/schema.js';
import { ModelError } from '../../src/runtime/model.js';
import { Session } from '../../src/runtime/session.js';
import { traceSettings } from '../../src/telemetry/destinations.js';
import { startTracing } from '../../src/telemetry/tracing.js';
import { startCollector } from '../support/collector.js';
import { call, calls, harness, plan, toolThat } from '../support/runtime.js';

async function traced(script, options = {}, answer = undefined) {
  const collector = await startCollector(answer);
  const h = harness(script);
  const errors = [];
  const start = () => {
    const destinations = [{ url: `${collector.url}/v1/traces` }];
    const tracing = startTracing({ destinations, onError: (text) => errors.push(text), ...options });
    return { tracing, runtime: { ...h.runtime, observe: tracing.observe } };
  };
  const { tracing, runtime } = start();
  return { collector, tracing, runtime, start, errors, session: Session.create(runtime, '/project') };
}

const write = toolThat('write', () => 'PRIVATE result', { risk: 'write' });
const WORK = () => ({
  planner: [plan(['a', 'PRIVATE task'])],
  worker: [calls(call('write', { text: 'PRIVATE' })), 'PRIVATE answer'],
  tools: [write],
});
const TREE = [
  'invoke_workflow armature',
  '  invoke_agent planner',
  '    chat model',
  '    execute_tool plan',
  '      invoke_agent worker',
  '        chat model',
  '        execute_tool write',
  '        chat model',
];

test('a turn is one trace by the GenAI conventions, with no content', async () => {
  const { collector, tracing, session } = await traced({ ...WORK(), mode: 'yolo' });
  await session.send('PRIVATE request');
  await tracing.close();

  expect(collector.tree()).toEqual(TREE);
  expect(collector.named('chat model')).toMatchObject({ kind: 3, resource: { 'service.name': 'armature' } });
  expect(collector.named('chat model').attributes).toEqual({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'test',
    'gen_ai.request.model': 'model',
    'gen_ai.agent.name': 'planner',
    'gen_ai.conversation.id': session.id,
    'gen_ai.usage.input_tokens': 10,
    'gen_ai.usage.output_tokens': 5,
    'gen_ai.response.finish_reasons': ['tool_call'],
    'armature.cost_usd': 0.01,
  });
  for (const { body } of collector.posts) expect(body.includes('PRIVATE')).toBe(false);
});

test('a turn that is resumed elsewhere stays one trace, and what is replayed makes no spans', async () => {
  const { collector, tracing, session, start } = await traced(WORK());
  await session.send('Go');
  const other = start();
  await (await Session.open(other.runtime, session.id)).answer('a1', { decision: 'allow' });
  // The first one now reads what the other did.
  await session.resume();
  await Session.open(other.runtime, session.id);
  await Promise.all([tracing.close(), other.tracing.close()]);

  expect(collector.spans).toHaveLength(TREE.length);
  expect(collector.tree().sort()).toEqual(TREE.toSorted());
  expect(new Set(collector.spans.map(({ trace }) => trace)).size).toBe(1);
  const [root] = collector.spans.filter(({ parent }) => !parent);
  for (const { start, end } of collector.spans) expect(root.start <= start && end <= root.end).toBe(true);
  expect(collector.named('execute_tool write').events.map(({ name }) => name)).toEqual([
    'approval_requested',
    'approval_answered',
    'tool_started',
  ]);
});

test('content is masked, and cut at 32 kB into JSON that still parses', async () => {
  const redact = (text, folder) => text.replaceAll('hunter"22', `[redacted in ${folder}]`);
  const script = { solo: [calls(call('write', { key: 'hunter"22' })), 'Done'], tools: [write], mode: 'yolo' };
  const { collector, tracing, session } = await traced(script, { content: true, redact });
  await session.send('語🙂'.repeat(40_000));
  await tracing.close();

  const input = collector.named('chat model').attributes['gen_ai.input.messages'];
  expect(Buffer.byteLength(input)).toBeGreaterThan(30_000);
  expect(Buffer.byteLength(input)).toBeLessThanOrEqual(32_000);
  expect(JSON.parse(input)[0].parts[0].content).toMatch(/^[語🙂]+…\[cut\]$/u);
  expect(collector.named('execute_tool write').attributes).toMatchObject({
    'gen_ai.tool.call.arguments': '{"key":"[redacted in /project]"}',
    'gen_ai.tool.call.result': 'PRIVATE result',
  });
  for (const { body } of collector.posts) expect(body.includes('hunter')).toBe(false);
});

test('each failed attempt is a span with an error, and its text counts as content', async () => {
  const failing = (retryable) => () => {
    throw new ModelError('PRIVATE cause', { retryable, retryAfterMs: 0 });
  };
  const { collector, tracing, session } = await traced({ solo: [failing(true), '', failing(false)] });
  await session.send('Go');
  await tracing.close();
  expect(collector.spans.map(({ attributes, status }) => [attributes['error.type'], status])).toEqual(
    ['model_error', 'unusable_reply', 'model_error', 'failed', 'failed'].map((type) => [type, { code: 2 }]),
  );
});

test.each([
  ['hang', 'it did not answer in time'],
  [401, 'HTTP 401'],
])('a collector that answers %s costs the run nothing, and is reported once', async (answer, cause) => {
  const { tracing, session, errors } = await traced({ solo: ['Done'] }, {}, () => answer);
  expect(await session.send('Go')).toEqual({ status: 'done', text: 'Done' });
  await tracing.close();
  await expect.poll(() => errors).toEqual([expect.stringContaining(cause)]);
});

const from = (env, telemetry = {}) => traceSettings(settingsSchema.parse({ telemetry }).telemetry, env);
const OTEL = {
  OTEL_EXPORTER_OTLP_ENDPOINT: 'http://a.test/',
  OTEL_EXPORTER_OTLP_HEADERS: 'key=a+b%3D=, x = y',
};

test('nothing is traced unless a destination is named, or when it is turned off', () => {
  const off = [
    from({ WANDB_API_KEY: 'key' }),
    from({ ...OTEL, OTEL_SDK_DISABLED: 'TRUE' }),
    from({ ...OTEL, OTEL_TRACES_EXPORTER: 'none' }),
    from(OTEL, { enabled: false }),
  ];
  for (const settings of off)
    expect(settings).toMatchObject({ destinations: [], problems: [], content: false });
});

test("the variables' headers go to the variables' collector only", () => {
  expect(from(OTEL).destinations).toEqual([
    { url: 'http://a.test/v1/traces', headers: { key: 'a+b==', x: 'y' } },
  ]);
  expect(from(OTEL, { endpoint: 'http://b.test/v1/traces' }).destinations).toEqual([
    { url: 'http://b.test/v1/traces', headers: {} },
  ]);
});

test.each([
  [{ WANDB_PROJECT_ID: 'crm', WANDB_API_KEY: 'key' }, 'entity/project'],
  [{ WANDB_PROJECT_ID: 'team/crm' }, 'WANDB_API_KEY'],
  [{ ...OTEL, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 'not gRPC'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'a.test:4318' }, 'http://'],
])('%j names its fault', (env, remedy) => {
  expect(from(env)).toMatchObject({ destinations: [], problems: [expect.stringContaining(remedy)] });
});
