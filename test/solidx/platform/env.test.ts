import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { configure, usesPrivateDatabase } from '../../../src/solidx/platform/configure.js';
import { apiPort, appEnvironment, readEnv, updateEnv } from '../../../src/solidx/platform/env.js';
import { withoutSecrets } from '../../../src/solidx/secrets.js';
import { bareProject } from './fixtures.js';

beforeEach(() => void vi.stubEnv('DATABASE_URL', undefined));
afterEach(() => void vi.unstubAllEnvs());

describe("the project's .env", () => {
  it('changes only the named keys, in a file with a BOM and CRLF', () => {
    const project = bareProject('\ufeffPORT=1\r\n# kept\r\nexport NAME = "old"\r\nLAST=x');
    updateEnv(project, { NAME: 'a $& b', NEW: '2' });
    const file = join(project.apiDir, '.env');
    expect(readFileSync(file, 'utf8')).toBe("PORT=1\r\n# kept\r\nNAME='a $& b'\r\nLAST=x\r\nNEW=2\r\n");
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  it('refuses UTF-16, and reads but does not rewrite a comment in another encoding', () => {
    expect(() => readEnv(bareProject(Buffer.from('\ufeffPORT=1', 'utf16le')))).toThrow('Save it as UTF-8');
    const project = bareProject(Buffer.from('# café\nPORT=1', 'latin1'));
    expect(readEnv(project).PORT).toBe('1');
    expect(() => updateEnv(project, { PORT: '2' })).toThrow('Save it as UTF-8');
  });

  it('reads back any value that it wrote, and its neighbours', () => {
    const project = bareProject("A='first'\nVALUE=\nB='last'\n");
    const writable = fc.string().filter((text) => !["'", '"', '`'].every((quote) => text.includes(quote)));
    fc.assert(
      fc.property(writable, (value) => {
        updateEnv(project, { VALUE: value });
        expect(readEnv(project)).toEqual({ A: 'first', VALUE: value, B: 'last' });
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('wins over the shell for the app, which gets no provider key', () => {
    vi.stubEnv('PORT', '1');
    vi.stubEnv('DEFAULT_DATABASE_NAME', 'other');
    vi.stubEnv('GEMINI_API_KEY', 'not-for-children');
    const env = appEnvironment(bareProject('DEFAULT_DATABASE_NAME=mine'));
    expect(env).toMatchObject({ PORT: '3000', DEFAULT_DATABASE_NAME: 'mine' });
    expect(env).not.toHaveProperty('GEMINI_API_KEY');
  });

  it('names a bad port', () => {
    expect(() => apiPort({ PORT: 'http' })).toThrow('PORT in solid-api/.env is "http"');
  });

  it('takes no setting about a secret, and no name, for a secret', () => {
    const env = {
      IAM_PASSWORD_LESS_REGISTRATION: 'false',
      IAM_PASSWORD_LESS_REGISTRATION_VALIDATE_WHAT: 'transactional',
      IAM_FRONTEND_APP_FORGOT_PASSWORD_PAGE_URL: 'http://localhost:3001/reset',
      VITE_STORAGE_KEY: 'auth_token',
      DEFAULT_DATABASE_NAME: 'school_fees',
      DEFAULT_DATABASE_PASSWORD: 'school_fees',
    };
    const text = Object.entries(env)
      .map((entry) => entry.join('='))
      .join('\n');
    expect(withoutSecrets(text, env)).toBe(text.replace('PASSWORD=school_fees', 'PASSWORD=[redacted]'));
  });

  it('hides its secrets in output', () => {
    const env = { SOLID_ADMIN_PASSWORD: 'c0ffee-c0ffee', IAM_JWT_TOKEN_ISSUER: 'solid-api' };
    expect(withoutSecrets('solid-api: c0ffee-c0ffee', env)).toBe('solid-api: [redacted]');
  });
});

describe('configure', () => {
  it('gives each project a private database and its own secrets, and keeps what is set', async () => {
    const [one, two] = [bareProject(), bareProject('PORT=4567\n')];
    await Promise.all([configure(one), configure(two)]);
    expect(usesPrivateDatabase(readEnv(one))).toBe(true);
    expect(readEnv(two)).toMatchObject({ PORT: '4567', BASE_URL: 'http://127.0.0.1:4567' });
    for (const key of ['DEFAULT_DATABASE_PASSWORD', 'IAM_JWT_SECRET']) {
      expect(readEnv(one)[key]).toMatch(/^[0-9a-f]{64}$/);
      expect(readEnv(one)[key]).not.toBe(readEnv(two)[key]);
    }
  });

  it('leaves a configured project alone, whatever DATABASE_URL says', async () => {
    vi.stubEnv('DATABASE_URL', 'postgres://u:p@127.0.0.1/other');
    const project = bareProject('DEFAULT_DATABASE_HOST=localhost\n');
    await configure(project);
    expect(readEnv(project)).toEqual({ DEFAULT_DATABASE_HOST: 'localhost' });
  });

  it('never turns synchronize on for a database whose environment has it off', async () => {
    vi.stubEnv('DEFAULT_DATABASE_HOST', 'localhost');
    vi.stubEnv('DEFAULT_DATABASE_SYNCHRONIZE', 'false');
    const project = bareProject();
    await configure(project);
    vi.unstubAllEnvs();
    expect(readEnv(project)).toMatchObject({
      DEFAULT_DATABASE_HOST: 'localhost',
      DEFAULT_DATABASE_SYNCHRONIZE: 'false',
    });
  });

  it('takes from the environment only the database settings that the file lacks', () => {
    vi.stubEnv('DEFAULT_DATABASE_HOST', 'other');
    vi.stubEnv('DEFAULT_DATABASE_NAME', 'shop');
    expect(readEnv(bareProject('DEFAULT_DATABASE_HOST=localhost\n'))).toEqual({
      DEFAULT_DATABASE_HOST: 'localhost',
      DEFAULT_DATABASE_NAME: 'shop',
    });
  });

  it('takes the database from DATABASE_URL', async () => {
    vi.stubEnv('DATABASE_URL', 'postgresql://me:p%23ss@word@localhost/my%20app?sslmode=require');
    const project = bareProject();
    await configure(project);
    expect(readEnv(project)).toMatchObject({
      DEFAULT_DATABASE_HOST: 'localhost',
      DEFAULT_DATABASE_PORT: '5432',
      DEFAULT_DATABASE_NAME: 'my app',
      DEFAULT_DATABASE_USER: 'me',
      DEFAULT_DATABASE_PASSWORD: 'p#ss@word',
      PGSSLMODE: 'require',
    });
  });

  it.each(['mysql://me:hunter22@localhost/app', 'postgres://me:hunter22@localhost', 'hunter22'])(
    'refuses the DATABASE_URL %s without repeating it',
    async (url) => {
      vi.stubEnv('DATABASE_URL', url);
      const error = await configure(bareProject()).catch((thrown) => thrown);
      expect(error.name).toBe('InputError');
      expect(error.message).not.toContain('hunter22');
    },
  );
});

it.each(['AZURE_STORAGE_KEY', 'COSMOS_PRIMARY_KEY'])('%s is masked when it holds a key', (name) => {
  const key = '/WFkZS11cC1rZXk/bWFkZS11cC1rZXk/bWFkZQ==';
  expect(withoutSecrets(`Signed with ${key}`, { [name]: key })).toBe('Signed with [redacted]');
});
