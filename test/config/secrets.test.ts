import { expect, test } from 'vitest';
import { settingsSchema } from '../../src/config/schema.js';
import { childEnvironment, secretValues, withholdKeys } from '../../src/config/secrets.js';

test("a child gets no provider's key and none of Armature's tokens", () => {
  const kept = { PATH: '/bin', ARMATURE_HOME: '/home', DATABASE_URL: 'postgres://db' };
  const hidden = [
    'GEMINI_API_KEY',
    'OPENROUTER_API_KEY',
    'ANTHROPIC_AUTH_TOKEN',
    'ARMATURE_TOKEN',
    'ARMATURE_SERVER__TOKEN',
  ];
  expect(
    childEnvironment({ ...kept, ...Object.fromEntries(hidden.map((name) => [name, 'secret'])) }),
  ).toEqual(kept);
});

test('secrets are found in settings and variables, longest first, without everyday words', () => {
  const settings = settingsSchema.parse({
    models: {
      default: { provider: 'openai', api_key: 'in-settings' },
      agents: { mcp_agent: { api_key: 'ollama' } },
    },
    mcp_servers: {
      docs: { url: 'https://docs.example', headers: { Authorization: 'Bearer in-a-header-too' } },
    },
  });
  const env = { GEMINI_API_KEY: 'in-the-environment', DB_PASSWORD: 'postgres', HOME: '/home/somebody' };
  expect(secretValues(settings, env)).toEqual(['in-the-environment', 'in-a-header-too', 'in-settings']);
});

test("a store's, a collector's and the server's credentials are masked, and no child gets them", () => {
  const env = {
    REDIS_URL: 'redis://:p%40ss-of-redis@db',
    HONEYCOMB: 'hcaik_01hx3f9a1c77d2',
    DOOR: 'opensesame',
    WANDB_API_KEY: 'weave-key-1',
    SOLIDX_API_KEY: 'solidx-key-1',
    ARMATURE_SEAL_KEY: 'seal-key-of-the-team',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=0123456789abcdef,Authorization=Bearer%20otel-key-1,x-app=my-own-shop',
  };
  const settings = settingsSchema.parse({
    store: { type: 'redis', url: env.REDIS_URL },
    server: { token: env.DOOR },
    telemetry: { headers: { 'x-honeycomb-team': env.HONEYCOMB, 'x-dataset': 'armature-sessions' } },
  });
  const { REDIS_URL, OTEL_EXPORTER_OTLP_HEADERS, ...whole } = env;
  expect(secretValues(settings, env).sort()).toEqual(
    [...Object.values(whole), 'p%40ss-of-redis', 'p@ss-of-redis', '0123456789abcdef', 'otel-key-1'].sort(),
  );
  withholdKeys(settings, env);
  expect(childEnvironment(env)).toEqual({});
});

test("AWS keys are masked, and are Armature's own only when its store uses them", () => {
  const env = {
    AWS_ACCESS_KEY_ID: 'AKIA-of-a-test',
    AWS_SECRET_ACCESS_KEY: 'aws-secret-1',
    AWS_SESSION_TOKEN: 'aws-token-1',
  };
  const usual = settingsSchema.parse({});
  expect(secretValues(usual, env)).toEqual(Object.values(env));
  withholdKeys(usual, env);
  expect(childEnvironment(env)).toEqual(env);
  withholdKeys(settingsSchema.parse({ store: { type: 'dynamodb' } }), env);
  expect(childEnvironment(env)).toEqual({});
});

test('a placeholder for a key and a development password stay ordinary words', () => {
  const settings = settingsSchema.parse({
    models: { default: { provider: 'openai', api_key: 'anything' } },
    mcp_servers: { db: { command: 'db', env: { PGPASSWORD: 'postgres' } } },
  });
  expect(secretValues(settings, { IAM_JWT_SECRET: 'development' })).toEqual([]);
});

test('what is only about a key stays readable, and a key in base64 does not', () => {
  const plain = {
    AUTH_DOMAIN: 'shop-12345.example.com',
    AUTH_CLIENT_ID: '0oa1b2c3d4e5f6g7h8i9',
    JWT_ISSUER: 'auth.school2027.example',
    SSH_KEY_NAME: 'id_ed25519_laptop',
    KEY_FILE: 'service-account-2027.json',
    SONAR_PROJECT_KEY: 'school-fees-2027',
    PROXY_PASS: 'http://localhost:3000',
    NSS_WRAPPER_PASSWD: process.execPath,
  };
  const keys = {
    APP_KEY: 'base64:bWFkZS11cC1rZXk/bWFkZS11cC1rZXk/bWFkZS11cA==',
    AZURE_STORAGE_KEY: '/WFkZS11cC1rZXk/bWFkZS11cC1rZXk/bWFkZQ==',
    VAULT_SECRET_ID: 'made-up-1-for-a-vault',
    HTTP_PROXY_PASS: 'made up, 2',
  };
  expect(secretValues(settingsSchema.parse({}), { ...plain, ...keys })).toEqual(Object.values(keys));
});
