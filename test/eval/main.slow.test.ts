import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { SETS } from '../../eval/cases/index.js';
import { packagePath } from '../../src/config/paths.js';
import { API_KEY, startModelServer } from '../support/model-server/index.js';
import { tempFolder } from '../support/temp.js';
import { modelThat, referenceCalls } from './support.js';

async function evaluation(script) {
  const server = await startModelServer('openai', script);
  onTestFinished(() => server.close());
  const [out, home] = [tempFolder(), tempFolder()];
  // Either would break a case that read it.
  const developers = { DATABASE_URL: 'not an address', SOLIDX_PROJECT_ROOT: home };
  const run = (args, key = API_KEY) =>
    execa(process.execPath, [packagePath('eval/run.js'), ...args], {
      env: { PATH: process.env.PATH, ARMATURE_HOME: home, OPENAI_API_KEY: key, ...developers },
      extendEnv: false,
      reject: false,
      all: true,
    });
  const model = ['--model', `openai/${server.settings.models.default.name}`, '--base-url', server.url];
  return { run, start: [...model, '--out', out], out, read: (file) => readFileSync(join(out, file), 'utf8') };
}

test('a provider failure stops the run uncounted, and the run carries on afterwards', async () => {
  const solve = modelThat(referenceCalls(SETS.tuning.find(({ id }) => id === 'contact-email')));
  let outOfCredit = true;
  const { run, start, out, read } = await evaluation((request) =>
    outOfCredit && !request.tools.includes('plan') && request.messages[0].text.includes('VAT')
      ? { error: { status: 402 } }
      : solve(request),
  );
  const first = await run([...start, '--case', 'contact-email,vat-number']);
  expect(first.all).toMatch(/Stopped early.*out of credit/);
  expect(first.stdout).toMatch(/\| all +\| +1\/1 \|/);
  expect(first.exitCode).toBe(1);

  outOfCredit = false;
  const second = await run(['--resume', out]);
  expect(second.stderr).toContain('Running 1 case ');
  expect(second.stdout).toMatch(/\| all +\| +1\/2 \| +50% \| +6 \|/);
  expect(second.stdout).toContain('company has no field vatNumber.');
  expect(second.exitCode).toBe(0);
  expect(read('tuning/contact-email.md')).toContain('solid_apply {"module":"crm"');
});

test('held-out cases are reported apart, with nothing that gives them away', async () => {
  const { run, start, read } = await evaluation(() => 'Done.');
  const { all } = await run([...start, '--kind', 'change', '--parallel', '3']);
  const { id } = SETS['held-out'].find(({ kind }) => kind === 'change');
  expect(all).toMatch(/## Tuning.*0\/2.*## Held out.*0\/1/s);
  expect(all).not.toContain(id);
  expect(read('held-out/failures.md')).toContain(id);
});

test('a bad key or an unknown case counts nothing', async () => {
  const { run, start, read } = await evaluation(() => 'Done.');
  expect(await run([...start, '--case', 'nope'])).toMatchObject({ exitCode: 2 });
  expect((await run(start, 'wrong-key')).stderr).toContain('refused the API key');
  expect(read('results.jsonl')).toBe('');
});
