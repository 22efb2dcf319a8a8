import { expect, test } from 'vitest';
import { parseWorkflow } from '../../src/agents/workflows/parse.js';
import { loadSettings } from '../../src/config/load.js';
import { parseBlueprint } from '../../src/solidx/blueprint/file.js';
import { folders } from '../config/folders.js';
import { blocksOf, PAGES } from './pages.js';

const examples = PAGES.flatMap((page) => blocksOf(page, 'yaml').map((text) => [page, text]));
const blueprints = examples.filter(([, text]) => /^module:/m.test(text));
const workflows = examples.filter(([, text]) => /^chain:/m.test(text));
const settings = examples.filter((example) => !blueprints.includes(example) && !workflows.includes(example));

test.each(blueprints)('the blueprint in %s is valid', (page, text) => {
  expect(parseBlueprint(`${page}.yaml`, text).models.length).toBeGreaterThan(0);
});

test.each(workflows)('the workflow in %s is valid', (page, text) => {
  expect(parseWorkflow(text, page).steps.length).toBeGreaterThan(0);
});

test.each(settings)('the settings in %s load with no warning', (_, text) => {
  const { home, cwd } = folders({ 'home/settings.yaml': text });
  const secrets = Array.from(text.matchAll(/\$\{(\w+)\}/g), ([, name]) => [name, 'a-secret-of-the-tests']);
  const env = { ARMATURE_HOME: home, ...Object.fromEntries(secrets) };
  expect(loadSettings({ cwd, env }).warnings).toEqual([]);
});
