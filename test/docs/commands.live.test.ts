import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { down } from '../../src/solidx/platform/down.js';
import { readEnv } from '../../src/solidx/platform/env.js';
import { projectAt } from '../../src/solidx/project.js';
import { realProject } from '../support/solidx.js';
import { tempFolder } from '../support/temp.js';
import { blocksOf } from './pages.js';
import { shellIn } from './shell.js';

// A project gets another port when 3000 is taken.
const OWN_PORT = ':$(sed -n "s/^PORT=//p" solid-api/.env)';

/** Runs them in a stand-in for the checkout. `folder`, from there, is the project that they make. */
async function fromNothing(commands, folder) {
  const cwd = join(tempFolder(), 'armature');
  mkdirSync(cwd);
  const variables = { ...process.env, ARMATURE_HOME: tempFolder(), ARMATURE_AGENT__MODE: 'yolo' };
  const { shell } = await shellIn(cwd, undefined, variables);
  onTestFinished(async () => {
    const project = projectAt(join(cwd, folder));
    if (project) await down(project);
  });
  return (await shell(commands.replaceAll(':3000', OWN_PORT))).stdout;
}

test("the README's commands lead from nothing to a running API", async () => {
  const commands = blocksOf('README.md', 'sh').find((text) => text.includes('armature new'));
  expect(await fromNothing(commands.replace('npm link', ''), '../crm-app')).toContain('"records":[]');
});

test('the commands of docs/running.md store a lead and sign a user in', async () => {
  const [start, ...requests] = blocksOf('docs/running.md', 'sh');
  const commands = start
    .replace('crm.yaml', '../examples/crm.yaml')
    .replace(
      'armature down',
      () => `${requests.join('\n').replaceAll('…', 'Long-enough-4-it')}\narmature down`,
    );
  const output = await fromNothing(commands, 'shop');
  expect(output).toMatch(/"records":\[\{[^\]]*"stage":"won"/);
  expect(output).toContain('"accessToken"');
});

test('the commands of docs/import.md load the sample, but for its bad row', async () => {
  const project = await realProject();
  onTestFinished(() => project.cleanup());
  const { shell } = await shellIn(project.root, undefined, { ARMATURE_AGENT__MODE: 'yolo' });
  await expect(
    shell(`cp examples/leads.csv .\n${blocksOf('docs/import.md', 'sh')[0]}`),
  ).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringMatching(/Loaded 11 rows.*Refused: 1 row/s),
  });
  const { stdout } = await shell(
    `curl -H "Authorization: Bearer $(armature token)" http://127.0.0.1:${readEnv(project).PORT}/api/lead`,
  );
  expect(stdout).toContain('Warehouse scanners');
});
