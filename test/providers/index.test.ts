import { expect, test } from 'vitest';
import { settingsSchema } from '../../src/config/schema.js';
import { createModels } from '../../src/providers/index.js';
import { InputError } from '../../src/runtime/errors.js';
import { API_KEY } from '../support/model-server/index.js';
import { ask, serve } from './harness.js';

const modelsOf = (env: NodeJS.ProcessEnv, models = {}) => createModels(settingsSchema.parse({ models }), env);

test.each([
  ['GOOGLE_GENAI_API_KEY', 'gemini', 'GOOGLE_GEMINI_BASE_URL'],
  ['GEMINI_API_KEY', 'gemini', 'GOOGLE_GEMINI_BASE_URL'],
  ['GOOGLE_API_KEY', 'gemini', 'GOOGLE_GEMINI_BASE_URL'],
  ['ANTHROPIC_API_KEY', 'anthropic', 'ANTHROPIC_BASE_URL'],
  ['OPENAI_API_KEY', 'openai', 'OPENAI_BASE_URL'],
] as const)('%s alone gives a current model with a known price', async (key, provider, address) => {
  const server = await serve(provider, ['Hi']);
  const models = modelsOf({ [key]: `${API_KEY}\n`, [address]: server.url });
  expect(models.describe('planning_agent')).toBe(`${provider}/${server.settings.models.default.name}`);
  expect((await ask(await models.forAgent('planning_agent'))).cost).toBeGreaterThan(0);
});

test('Gemini comes first, and an empty key does not count', () => {
  const env = { OPENAI_API_KEY: 'c', ANTHROPIC_API_KEY: 'b', GEMINI_API_KEY: 'a' };
  expect(modelsOf(env).describe('x')).toMatch(/^gemini/);
  expect(modelsOf({ ...env, GEMINI_API_KEY: '' }).describe('x')).toMatch(/^anthropic/);
});

test('a retired name gives its successor, unless the server is named', async () => {
  expect(modelsOf({}, { default: { name: 'gemini-2.5-flash' } }).describe('x')).toBe(
    'gemini/gemini-3.8-flash',
  );
  const server = await serve('gemini', []);
  const models = modelsOf({}, { default: { ...server.settings.models.default, name: 'gemini-2.5-flash' } });
  await expect(ask(await models.forAgent('x'))).rejects.toThrow('A current Gemini model is gemini-3.8-flash');
});

test('with no key, the first local Ollama model that can call tools is used', async () => {
  const installed = [
    { name: 'embedder', capabilities: ['embedding'] },
    { name: 'big:120b-cloud', remote_host: 'elsewhere' },
    { name: 'able:latest' },
  ];
  const server = await serve('ollama', ['Hi'], { installed });
  const models = modelsOf({ OLLAMA_HOST: new URL(server.url).host });
  expect(models.describe('planning_agent')).toBeUndefined();
  const model = await models.forAgent('planning_agent');
  expect(await models.forAgent('solidx_agent')).toBe(model);
  expect(models.describe('mcp_agent')).toBe('ollama/able:latest');
  expect((await ask(model)).cost).toBe(0);
});

test('with nothing to use, it says what to do, and looks again next time', async () => {
  const installed = [{ name: 'chatty', capabilities: ['embedding'] }];
  const server = await serve('ollama', [], { installed });
  const models = modelsOf({ OLLAMA_HOST: server.url });
  await expect(models.forAgent('x')).rejects.toThrow(/GEMINI_API_KEY.*no local model.*ollama pull/s);
  installed[0]?.capabilities.push('completion');
  expect((await models.forAgent('x')).id).toBe('ollama/chatty');

  await server.close();
  const error = await modelsOf({ OLLAMA_HOST: server.url })
    .forAgent('x')
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(/ANTHROPIC_API_KEY.*OPENAI_API_KEY.*ollama serve.*settings\.yaml/s);
});

test('each agent calls its own server with its own key', async () => {
  const [main, other] = [await serve('anthropic', ['main']), await serve('openai', ['other'])];
  const agents = { mcp_agent: { provider: 'openai', base_url: other.url } };
  const models = modelsOf({ ANTHROPIC_API_KEY: API_KEY }, { ...main.settings.models, agents });
  expect((await ask(await models.forAgent('planning_agent'))).text).toBe('main');
  expect((await ask(await models.forAgent('mcp_agent'))).text).toBe('other');
  expect(JSON.stringify(other.requests[0]?.headers)).not.toContain(API_KEY);
});

test('an empty api_key does not fall back on the usual variable', async () => {
  const server = await serve('openai', ['Hi']);
  const models = modelsOf({ OPENAI_API_KEY: API_KEY }, { default: { base_url: server.url, api_key: '' } });
  await ask(await models.forAgent('x'));
  expect(server.requests[0]?.headers.authorization).toBeUndefined();
});

test.each([
  [{}, 'needs an API key. Set ANTHROPIC_API_KEY'],
  [{ ANTHROPIC_API_KEY: 'two\nlines' }, 'ANTHROPIC_API_KEY has a line break'],
  [{ ANTHROPIC_BASE_URL: 'ftp://127.0.0.1' }, 'ANTHROPIC_BASE_URL is not an http'],
])('a bad set-up is named before any request: %j', async (env, message) => {
  await expect(modelsOf(env, { default: { provider: 'anthropic' } }).forAgent('x')).rejects.toThrow(message);
});
