import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { startCollector } from '../support/collector.js';
import { API_KEY } from '../support/model-server/index.js';
import { tempFolder } from '../support/temp.js';

const logOf = (home) => readFileSync(join(home, 'logs/armature.1.log'), 'utf8');

test('a turn that another process approves is one trace, at a collector and at Weave', async () => {
  const [collector, weave] = [await startCollector(), await startCollector()];
  const script = [planFor('solidx_agent'), callOf('bash', { command: 'touch file' }), 'Done'];
  const { run, runJson } = await armatureIn(tempFolder(), script, {
    provider: 'gemini',
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
      OTEL_EXPORTER_OTLP_HEADERS: 'x-team=collector-key',
      WANDB_API_KEY: 'weave-key-123',
      WANDB_PROJECT_ID: 'team/crm',
      ARMATURE_TELEMETRY__WEAVE__URL: `${weave.url}/agents/otel/v1/traces`,
      ARMATURE_TELEMETRY__CONTENT: 'true',
    },
  });
  const { events, exitCode } = await runJson([`Make a file. My key is ${API_KEY}`]);
  expect(exitCode).toBe(3);
  expect((await run(['approve', events[0].sessionId])).stdout).toBe('Done');

  expect(collector.tree()).toEqual([
    'invoke_workflow armature',
    '  invoke_agent planning_agent',
    '    generate_content gemini-3.8-flash',
    '    execute_tool plan',
    '      invoke_agent solidx_agent',
    '        generate_content gemini-3.8-flash',
    '        execute_tool bash',
    '        generate_content gemini-3.8-flash',
  ]);
  expect(weave.tree()).toEqual(collector.tree());
  expect(weave.spans[0].resource).toMatchObject({ 'wandb.entity': 'team', 'wandb.project': 'crm' });
  const keys = ({ posts: [{ path, headers }] }) => [path, headers['x-team'], headers['wandb-api-key']];
  expect(keys(collector)).toEqual(['/v1/traces', 'collector-key', undefined]);
  expect(keys(weave)).toEqual(['/agents/otel/v1/traces', undefined, 'weave-key-123']);
  expect(collector.named('invoke_agent solidx_agent').attributes['gen_ai.input.messages']).toContain(
    'My key is [redacted',
  );
  for (const { body } of collector.posts) expect(body.includes(API_KEY)).toBe(false);
});

test('a collector that is down shows only in the log, which holds no conversation', async () => {
  const collector = await startCollector();
  const { run, home } = await armatureIn(tempFolder(), ['PRIVATE answer'], {
    env: { ARMATURE_TELEMETRY__ENDPOINT: collector.url },
  });
  collector.close();
  const { stdout, stderr, exitCode } = await run(['PRIVATE request', '-l', 'debug']);
  expect([exitCode, stdout]).toEqual([0, 'PRIVATE answer']);
  expect(stderr).not.toMatch(/trace|turn_started/i);
  expect(
    logOf(home)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).message),
  ).toEqual([
    'turn_started',
    'model_replied',
    'turn_finished',
    expect.stringMatching(/^Traces did not reach .*ECONNREFUSED/),
  ]);
  expect(logOf(home)).not.toContain('PRIVATE');
});

test('without a destination, none of OpenTelemetry is loaded', async () => {
  const coverage = tempFolder();
  const { run } = await armatureIn(tempFolder(), ['Hello'], { env: { NODE_V8_COVERAGE: coverage } });
  await run(['Hello there']);
  const loaded = readdirSync(coverage).flatMap(
    (name) => JSON.parse(readFileSync(join(coverage, name), 'utf8')).result,
  );
  const sources = loaded
    .filter(({ url }) => url.includes('/dist/'))
    .map(({ url }) => readFileSync(new URL(url), 'utf8'));
  expect(sources.length).toBeGreaterThan(3);
  expect(sources.some((source) => source.includes('BatchSpanProcessor'))).toBe(false);
});
