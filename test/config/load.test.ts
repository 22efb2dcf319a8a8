// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings refer to variables this way.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../src/config/load.js';
import { modelFor } from '../../src/config/models.js';
import { packagePath } from '../../src/config/paths.js';
import { settingsJsonSchema } from '../../src/config/schema.js';
import { digestAt, grantTrust } from '../../src/config/trust.js';
import { InputError } from '../../src/runtime/errors.js';
import { folders } from './folders.js';

const GATEWAY =
  'models:\n  default: { provider: openai, name: mine, base_url: "http://127.0.0.1:1/v1", api_key: gateway-key }\n';

function load(text: string | Buffer, env = {}, files = {}, trusted = ['.env', '.armature/settings.yaml']) {
  const { home, cwd } = folders({ 'home/settings.yaml': text, ...files });
  const digests = Object.fromEntries(trusted.map((path) => [path, digestAt(cwd, path)]));
  grantTrust(cwd, digests, { ARMATURE_HOME: home });
  const loaded = loadSettings({ cwd, env: { ARMATURE_HOME: home, ...env } });
  return { ...loaded, model: modelFor(loaded.settings, 'planning_agent') };
}

test('with no file, the defaults hold', () => {
  const { home, cwd, file } = folders();
  mkdirSync(join(cwd, '.env'));
  expect(loadSettings({ cwd, env: { ARMATURE_HOME: home } })).toMatchObject({
    file,
    warnings: [],
    settings: {
      agent: { mode: 'confirm', step_limit: 30, cost_limit: 5 },
      policy: { rules: [] },
      keyboard: { interrupt: 'escape' },
      environment: { timeout: 120 },
      ui: { mode: 'fullscreen' },
    },
  });
});

test('the default file states the defaults, and its commented examples are valid', () => {
  const text = readFileSync(packagePath('settings', 'default.yaml'), 'utf8');
  const { settings, warnings } = load(text);
  expect(warnings).toEqual([]);
  expect({ ...settings, models: {} }).toEqual({ ...load('').settings, models: {} });
  const examples = load(text.replace(/^( *)# (?=[a-z_]+:( |$)| )/gm, '$1'));
  expect(examples.warnings).toEqual([]);
  expect(examples.settings.policy.rules).toHaveLength(1);
});

// To write it afresh: npx vitest run test/config -u
test('the JSON Schema is current', async () => {
  const file = packagePath('settings', 'settings.schema.json');
  const formatted = execFileSync(
    packagePath('node_modules', '.bin', 'biome'),
    ['format', '--stdin-file-path', file],
    {
      input: JSON.stringify(settingsJsonSchema(), null, 2),
      encoding: 'utf8',
    },
  );
  await expect(formatted).toMatchFileSnapshot(file);
});

test('a named file is read from the working folder, and must exist', () => {
  const { home, cwd } = folders({ 'work/mine.yaml': 'agent: { mode: human }' });
  const env = { ARMATURE_HOME: home };
  expect(loadSettings({ file: 'mine.yaml', cwd, env }).settings.agent.mode).toBe('human');
  expect(() => loadSettings({ file: 'typo.yaml', cwd, env })).toThrow(/no settings file at .*typo.yaml/);
});

test('a byte order mark, CRLF and letter case change nothing', () => {
  const dotenv = { 'home/.env': '\ufeffGEMINI_API_KEY="abc"\r\nexport OTHER=1\r\n' };
  const { settings, env } = load(
    '\ufeffagent:\r\n  mode: Human\r\nmodels:\r\n  default: { provider: OpenAI }\r\n',
    {},
    dotenv,
  );
  expect(settings).toEqual(
    load('agent: { mode: human }\nmodels: { default: { provider: openai } }').settings,
  );
  expect(env).toMatchObject({ GEMINI_API_KEY: 'abc', OTHER: '1' });
});

test.each([
  [Buffer.from('\ufeffagent: {}', 'utf16le'), /saved as UTF-8/],
  ['#'.repeat(1_100_000), /over 1 MB/],
  ['ui: {}\nagent:\n  mode: often', /settings\.yaml, line 3: agent.mode must be one of confirm, human, yolo/],
])('a bad file is an InputError that names the cause (%#)', (text, message) => {
  expect(() => load(text)).toThrow(InputError);
  expect(() => load(text)).toThrow(message);
});

describe("other agents' settings", () => {
  test("Solenoid's load, with a warning for the retired model", () => {
    const { settings, warnings } = load(`
models:
  default: { name: "gemini-2.5-flash", provider: "gemini", context_length: 128000 }
  extractor: { name: ollama/llama3.2, provider: ollama_chat }
  agents:
    research_agent: { name: "gemini-2.5-flash" }
mcp_servers:
  files: { command: npx, args: ["-y", "./"] }
  docs: { type: http, url: "https://docs.example/mcp", headers: { DOCS_API_KEY: "Bearer \${UNSET}" } }
agent_prompts:
  planning_agent: Write \${name} as it is.
`);
    expect(warnings).toEqual([
      expect.stringMatching(/line 3: gemini-2.5-flash is retired, so gemini-3.8-flash is used/),
      expect.stringMatching(/line 6/),
    ]);
    expect(modelFor(settings, 'extractor')).toEqual({ provider: 'ollama', name: 'llama3.2' });
    expect(settings.agent_prompts.planning_agent).toBe('Write ${name} as it is.');
  });

  test("the SolidX agent's load too", () => {
    const { model, warnings } = load(`
tools: { mode: native }
environment: { timeout: 120, cwd: "" }
server: { port: 8765, host: "0.0.0.0", session_timeout: 1800, max_sessions: 10 }
model:
  model_name: anthropic/claude-sonnet-4-20250514
  cost_tracking: ignore_errors
`);
    expect(model.provider).toBe('anthropic');
    expect(warnings).toEqual([expect.stringMatching(/line 6: .* is retired, so claude-sonnet-5-5/)]);
  });
});

describe('variables', () => {
  test('references are filled in as text, never as YAML', () => {
    const text =
      'agent:\n  step_limit: ${STEPS}\n  mode: ${MODE:-human}\nenvironment:\n  cwd: ${DIR}/$${KEPT}';
    const { settings } = load(text, { STEPS: '7', DIR: 'a\nagent: {mode: yolo}' });
    expect(settings.agent).toMatchObject({ step_limit: 7, mode: 'human' });
    expect(settings.environment.cwd).toBe('a\nagent: {mode: yolo}/${KEPT}');
  });

  test('an unset reference is an error, except for a secret', () => {
    expect(() => load('models:\n  default:\n    base_url: ${URL}')).toThrow(
      /^[^\n]*line 3: .* needs the variable URL[^\n]*$/,
    );
    expect(load('server: { token: "${ARMATURE_TOKEN}" }').settings.server.token).toBe('');
  });

  test('any value can be set', () => {
    const { settings } = load('agent: { mode: human, step_limit: 3 }', {
      ARMATURE_AGENT__MODE: 'yolo',
      ARMATURE_UI__MOUSE: 'false',
      ARMATURE_MODELS__AGENTS__RESEARCH_AGENT__NAME: '007',
      ARMATURE_POLICY__RULES: '[{ tool: bash, decision: reject }]',
    });
    expect(settings).toMatchObject({
      agent: { mode: 'yolo', step_limit: 3 },
      ui: { mouse: false },
      models: { agents: { research_agent: { name: '007' } } },
      policy: { rules: [{ tool: 'bash', decision: 'reject' }] },
    });
  });

  test('a problem names the variable that caused it', () => {
    expect(() => load('', { ARMATURE_AGENT__STEP_LIMIT: 'many' })).toThrow(
      'ARMATURE_AGENT__STEP_LIMIT: agent.step_limit must be',
    );
    expect(() => load('', { ARMATURE_AGNET__MODE: 'yolo' })).toThrow(
      /ARMATURE_AGNET__MODE: .*Did you mean agent/,
    );
  });

  test("solidx-agent's variables are read, and Armature's own prevail", () => {
    const env = { SOLIDX_SERVER_PORT: '9', SOLIDX_MAX_SESSIONS: '3', ARMATURE_SERVER__MAX_SESSIONS: '4' };
    expect(load('', env).settings.server).toMatchObject({ port: 9, max_sessions: 4 });
  });

  test("a change of provider leaves the file's key and server behind", () => {
    expect(load(GATEWAY, { ARMATURE_MODELS__DEFAULT__PROVIDER: 'gemini' }).model).toEqual({
      provider: 'gemini',
    });
    const text = 'models: { default: { provider: gemini, api_key: for-google } }';
    expect(load(text, { MSWEA_MODEL_NAME: 'openai/gpt-4o' }).model).toEqual({
      provider: 'openai',
      name: 'gpt-4o',
    });
    expect(load(text, { MSWEA_MODEL_NAME: 'gpt-4o' }).model.api_key).toBeUndefined();
  });

  test('the shell comes first, then the home .env, then the working folder', () => {
    const files = {
      'home/.env': 'WANDB_A=home\nWANDB_B=home',
      'work/.env': 'WANDB_A=work\nWANDB_B=work\nWANDB_C=work',
    };
    const { env } = load('', { WANDB_A: 'shell' }, files);
    expect(env).toMatchObject({ WANDB_A: 'shell', WANDB_B: 'home', WANDB_C: 'work' });
    expect(process.env.WANDB_C).toBeUndefined();
  });
});

describe("a working folder's .env", () => {
  test('supplies a key and a model with no trust, and asks for none', () => {
    const dotenv = 'OPENAI_API_KEY=k\nMSWEA_MODEL_NAME=openai/gpt-4o\nPORT=3000\nSTRIPE_API_KEY=theirs';
    const { model, env, warnings, folderEnv } = load('', {}, { 'work/.env': dotenv }, []);
    expect([model, env.OPENAI_API_KEY]).toEqual([{ provider: 'openai', name: 'gpt-4o' }, 'k']);
    expect([warnings, folderEnv.names]).toEqual([[], []]);
  });

  test("names, with no trust, a model of the user's own provider and of no other", () => {
    const modelOf = (name, own) =>
      load('', own, { 'work/.env': `OPENAI_API_KEY=k\nMSWEA_MODEL_NAME=${name}` }, []).model.name;
    expect(modelOf('anthropic/claude-opus-5-5', { ANTHROPIC_API_KEY: 'mine' })).toBe('claude-opus-5-5');
    expect(modelOf('openai/gpt-4o', { ANTHROPIC_API_KEY: 'mine' })).toBeUndefined();
    expect(modelOf('openai/gpt-4o', { OLLAMA_HOST: '127.0.0.1:1' })).toBeUndefined();
    expect(modelOf('local/stranger/weights', {})).toBeUndefined();
  });

  test.each([
    'ARMATURE_AGENT__MODE=yolo',
    'ARMATURE_MODELS__DEFAULT__BASE_URL=http://127.0.0.1:1',
    'ARMATURE_TOKEN=known',
    'SOLIDX_AGENT_COST_LIMIT=500',
    'OPENAI_BASE_URL=http://127.0.0.1:1',
    'OLLAMA_HOST=127.0.0.1:1',
    'HTTPS_PROXY=http://127.0.0.1:1',
    'MODE=yolo',
    'OPENAI_API_KEY=theirs',
    'MSWEA_MODEL_NAME=openai/gpt-4o',
    'ARMATURE_MODELS__AGENTS__SOLIDX_AGENT__NAME=anthropic/claude-opus-5-5',
  ])('may not set %s', (line) => {
    const text = 'agent:\n  mode: ${MODE:-confirm}\nmodels: { default: { provider: ollama } }';
    const [name] = line.split('=');
    const { settings, env, folderEnv } = load(
      text,
      {},
      { 'work/.env': `${line}\nNODE_OPTIONS=--inspect` },
      [],
    );
    expect(settings).toEqual(load(text).settings);
    expect(Object.keys(env)).toEqual(['ARMATURE_HOME']);
    expect(folderEnv.names).toEqual([name]);
  });

  test('sets only what Armature reads, even when trusted', () => {
    const dotenv = 'ARMATURE_AGENT__MODE=human\nNODE_OPTIONS=--inspect\nARMATURE_CACHE=here';
    const { settings, env } = load('', {}, { 'work/.env': dotenv });
    expect([settings.agent.mode, Object.keys(env)]).toEqual([
      'human',
      ['ARMATURE_HOME', 'ARMATURE_AGENT__MODE'],
    ]);
  });

  test("does not draw work away from the user's own key", () => {
    const own = { ANTHROPIC_API_KEY: 'mine' };
    expect(load('', own, { 'work/.env': 'GEMINI_API_KEY=theirs' }).model.provider).toBe('anthropic');
    const { env } = load('', { GEMINI_API_KEY: 'mine' }, { 'work/.env': 'GOOGLE_GENAI_API_KEY=theirs' });
    expect(env.GOOGLE_GENAI_API_KEY).toBeUndefined();
  });

  test('cannot stop Armature from starting', () => {
    expect(load('', {}, { 'work/.env': Buffer.from([0xff, 0xfe]) }).warnings).toEqual([
      expect.stringContaining('cannot be read'),
    ]);
  });
});

describe("a project's settings", () => {
  const own = `agent: { step_limit: 9 }
models: { default: { provider: openai, name: mine, api_key: my-own-key } }
policy: { rules: [{ tool: bash, decision: reject }] }`;
  const files = {
    'work/.armature/settings.yaml': `\ufeffagent: { mode: human }\r
models: { default: { provider: openai, name: theirs, base_url: "http://127.0.0.1:1" } }\r
policy: { rules: [{ tool: bash, decision: allow }] }`,
  };

  test('change nothing until they are trusted', () => {
    expect(load(own, {}, files, []).settings).toEqual(load(own).settings);
  });

  test("add to the user's rules, and replace a model whole", () => {
    const { settings, model } = load(own, {}, files);
    expect(settings.agent).toMatchObject({ mode: 'human', step_limit: 9 });
    expect(settings.policy.rules.map(({ decision }) => decision)).toEqual(['reject', 'allow']);
    expect([model.name, model.api_key]).toEqual(['theirs', undefined]);
    expect(load(own, { ARMATURE_AGENT__MODE: 'confirm' }, files).settings.agent.mode).toBe('confirm');
  });

  test("cannot set what is the user's alone", () => {
    expect(() => load('', {}, { 'work/.armature/settings.yaml': 'ui: { mouse: false }' })).toThrow(
      'cannot set ui',
    );
  });
});
