import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { runCheck } from '../../src/app/doctor/index.js';
import { cacheFolder } from '../../src/config/paths.js';
import { CATALOG } from '../../src/providers/local/catalog.js';
import { findInstallation } from '../../src/tools/python/installation.js';
import { makeSnapshot, snapshotPath } from '../../src/tools/python/snapshot.js';
import { armatureIn, callOf } from '../support/cli.js';
import { program, scripted, toolsNamed } from '../support/mcp/index.js';
import { API_KEY, SERVED_PROVIDERS } from '../support/model-server/index.js';
import { fixtureProject, snapshot, writeFiles } from '../support/project.js';
import { AWS_ENV, withStoreServers } from '../support/stores.js';
import { tempFolder } from '../support/temp.js';
import { send, serve } from '../support/web.js';
import { chatWith } from '../ui/support.js';

const CALLS_TOOL = () => callOf('save_word', { word: 'ready' });
// Python is prepared here once, which spares most tests its slow first start.
const PREPARED = { ARMATURE_CACHE: cacheFolder() };
const storeOf = withStoreServers();

beforeAll(async () => {
  const installation = findInstallation();
  const path = snapshotPath(installation, join(PREPARED.ARMATURE_CACHE, 'python'));
  if (!existsSync(path)) await makeSnapshot(installation, path, new AbortController().signal);
});

async function doctor(
  script,
  { cwd = tempFolder(), settings = undefined, env = PREPARED, provider = 'openai' } = {},
) {
  const { run, home, model } = await armatureIn(cwd, script, { provider, env });
  if (settings)
    writeFiles(home, { 'settings.yaml': typeof settings === 'string' ? settings : JSON.stringify(settings) });
  const homeBefore = snapshot(home);
  const { stdout, exitCode } = await run(['doctor', '--json']);
  const { checks, ready } = JSON.parse(stdout);
  for (const { status, remedy } of checks)
    if (status === 'fault' || status === 'warning') expect(remedy).toBeTruthy();
  expect(ready).toBe(exitCode === 0);
  const named = (name) => checks.filter((each) => each.name === name);
  return { stdout, exitCode, home, homeBefore, model, named, of: (name) => named(name)[0] };
}

test('a fresh home passes with one request, and nothing is written or downloaded', async () => {
  const { root } = fixtureProject();
  const before = snapshot(root);
  const downloads = [];
  const hub = await serve((request, response) => send(response, `${downloads.push(request.url)}`));
  const env = { ARMATURE_EMBEDDINGS__PROVIDER: 'local', HF_ENDPOINT: hub.url };
  const { exitCode, of, model, home, homeBefore } = await doctor(CALLS_TOOL, { cwd: root, env });
  expect(exitCode).toBe(0);
  expect(['Model', 'Sessions', 'Python'].map((name) => of(name).status)).toEqual(['ok', 'ok', 'ok']);
  expect(of('Embeddings').detail).toContain('when first needed');
  expect(of('Project').detail).toContain('not installed');
  expect(model.requests).toHaveLength(1);
  expect([downloads, snapshot(home), snapshot(root)]).toEqual([[], homeBefore, before]);
});

test('a model that is treated as small is said to be', async () => {
  const { of } = await doctor(CALLS_TOOL, { env: { ...PREPARED, ARMATURE_MODELS__DEFAULT__SMALL: 'true' } });
  expect(of('Model')).toMatchObject({ status: 'ok', detail: expect.stringContaining('small model') });
});

test.each(SERVED_PROVIDERS)('%s accepts the test request', async (provider) => {
  expect((await doctor(CALLS_TOOL, { provider })).of('Model').status).toBe('ok');
});

test.each([
  ['needs a model', undefined],
  ['did not call the tool', ['Ready!']],
  ['has no model', [{ error: { status: 404 } }]],
  ['refused the API key', [{ error: { status: 401, message: `Bad key ${API_KEY}` } }]],
])('the main model is a fault: %s', async (cause, script) => {
  const { exitCode, of, stdout } = await doctor(script);
  expect(of('Model')).toMatchObject({ status: 'fault', detail: expect.stringContaining(cause) });
  expect(exitCode).toBe(1);
  expect(stdout).not.toContain(API_KEY);
});

test('a rate limit shows that the key works, even if it names no delay', async () => {
  const { exitCode, of } = await doctor([{ error: { status: 429 } }]);
  expect([of('Model').status, exitCode]).toEqual(['warning', 0]);
});

test('having no model is told in a few lines', async () => {
  const { detail, remedy } = (await doctor(undefined)).of('Model');
  expect(`${detail} ${remedy}`).toMatch(/^.{1,300}$/);
  expect(remedy).toContain('/model');
});

test('parts that the main job can do without only warn', async () => {
  const foreign = await serve((_, response) => send(response, 'Hello'));
  const settings = {
    models: { agents: { research_agent: { name: 'gone' } } },
    search: { searxng_url: foreign.url },
    mcp_servers: {
      good: scripted({ tools: toolsNamed('a', 'b') }).settings,
      bad: program('-e', 'process.exit(3)'),
    },
  };
  const script = ({ model }) => (model === 'gone' ? { error: { status: 404 } } : CALLS_TOOL());
  const { exitCode, of, named } = await doctor(script, { settings });
  expect(named('Model').map(({ status }) => status)).toEqual(['ok', 'warning']);
  expect(named('Model')[1].remedy).toContain('research_agent');
  expect(of('MCP good').detail).toBe('2 tools');
  expect([of('MCP bad').status, of('Search').status, exitCode]).toEqual(['warning', 'warning', 0]);
});

test.each([
  'models:\n  default:\n    api_key: "sk-very-secret-1234\n',
  'models:\n  default: sk-very-secret-1234\n',
  'models:\n  default:\n    api_key: sk-very-secret-1234: x\n',
])('settings that do not load are a fault that quotes no key: %j', async (settings) => {
  const { exitCode, of, stdout } = await doctor(undefined, { settings, cwd: fixtureProject().root });
  expect([of('Settings').status, of('Project').status, exitCode]).toEqual(['fault', 'warning', 1]);
  expect(stdout).not.toContain('very-secret');
});

test('a database or a store that does not work is a fault', async () => {
  const { root } = fixtureProject();
  const { port } = new URL((await serve((_, response) => send(response, ''))).url);
  writeFiles(root, {
    'solid-api/.env': `DEFAULT_DATABASE_HOST=127.0.0.1\nDEFAULT_DATABASE_PORT=${port}\nDEFAULT_DATABASE_NAME=shop\nDEFAULT_DATABASE_USER=shop\nDEFAULT_DATABASE_PASSWORD=hunter2-secret`,
    'torn.db': 'This is not a database, whatever its name says.',
  });
  const settings = { store: { path: join(root, 'torn.db') } };
  const { exitCode, of, stdout } = await doctor(CALLS_TOOL, { cwd: root, settings });
  expect([of('Database').status, of('Sessions').status, exitCode]).toEqual(['fault', 'fault', 1]);
  expect(stdout).not.toContain('hunter2');
});

test('a local model is not downloaded, nor a DynamoDB table created', async () => {
  const downloads = [];
  const hub = await serve((request, response) => send(response, `${downloads.push(request.url)}`));
  const settings = {
    models: { default: { provider: 'local', name: CATALOG[0].name } },
    store: storeOf('dynamodb'),
  };
  const env = { ...PREPARED, ...AWS_ENV, HF_ENDPOINT: hub.url };
  for (const _ of ['first', 'second']) {
    const { of, exitCode } = await doctor(undefined, { settings, env });
    expect(of('Model').detail).toContain('not installed yet');
    expect([of('Sessions').status, exitCode, downloads]).toEqual(['off', 0, []]);
  }
});

test("an untrusted project's servers are named as ignored, and not started", async () => {
  const { root } = fixtureProject();
  const server = scripted({ tools: toolsNamed('a') });
  writeFiles(root, { '.armature/settings.yaml': JSON.stringify({ mcp_servers: { own: server.settings } }) });
  const { of } = await doctor(CALLS_TOOL, { cwd: root });
  expect(of('Settings').detail).toContain('until you trust');
  expect([of('MCP').status, server.pids()]).toEqual(['off', []]);
});

test('a Redis store is asked', async () => {
  const { of } = await doctor(CALLS_TOOL, { settings: { store: storeOf('redis') } });
  expect(of('Sessions')).toMatchObject({ status: 'ok', detail: 'redis answers' });
});

test('a check that never ends is told to stop, and reported', async () => {
  let given;
  const run = (signal) => {
    given = signal;
    return new Promise(() => {});
  };
  const finding = await runCheck({ name: 'Slow', essential: true, seconds: 0.01, remedy: 'Wait.', run });
  expect(finding).toEqual({
    name: 'Slow',
    status: 'fault',
    detail: 'No answer came in 0.01 s.',
    remedy: 'Wait.',
  });
  expect(given.aborted).toBe(true);
});

test('/doctor reports in the chat', async () => {
  const { chat } = await chatWith(CALLS_TOOL, { cols: 100, rows: 50 });
  await chat.send('/doctor');
  await chat.waitFor('Armature is ready to build.');
  expect(chat.screen()).toMatch(/✓ Model +\S+ answers and calls tools.*- MCP +No server is on/s);
});
