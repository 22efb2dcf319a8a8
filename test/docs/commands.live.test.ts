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

test.each([
  ['README.md', 'crm-app'],
  ['docs/running.md', 'armature/shop'],
])('the commands of %s lead from nothing to a running API', async (page, folder) => {
  const parent = tempFolder();
  const cwd = join(parent, 'armature');
  mkdirSync(cwd);
  const { shell } = await shellIn(cwd, undefined, { ...process.env, ARMATURE_AGENT__MODE: 'yolo' });
  onTestFinished(async () => {
    const project = projectAt(join(parent, folder));
    if (project) await down(project);
  });
  const block = blocksOf(page, 'sh').find((text) => text.includes('armature new'));
  const { stdout } = await shell(block.replace('npm link', '').replace(':3000', OWN_PORT));
  expect(stdout).toContain('"records":[]');
});

test('the commands of docs/import.md load the example', async () => {
  const project = await realProject();
  onTestFinished(() => project.cleanup());
  const { shell } = await shellIn(project.root, undefined, { ARMATURE_AGENT__MODE: 'yolo' });
  await shell(blocksOf('docs/import.md', 'sh')[0]);
  const { stdout } = await shell(
    `curl -H "Authorization: Bearer $(armature token)" http://127.0.0.1:${readEnv(project).PORT}/api/lead`,
  );
  expect(stdout).toContain('Warehouse scanners');
});
