import { expect, test } from 'vitest';
import { blueprintSchema } from '../../src/solidx/blueprint/schema.js';
import { armatureIn } from '../support/cli.js';
import { fixtureProject, writeFiles } from '../support/project.js';

const METADATA = 'solid-api/src/crm/metadata/crm-metadata.json';
const APPLY = ['apply', 'crm.yaml', '--dry-run'];

const moduleWith = (key, items) =>
  `{"moduleMetadata":{"name":"crm","displayName":"CRM"},"${key}":[${items}]}`;
const many = (count, item) => Array.from({ length: count }, (_, at) => item(at)).join(',');
const nested = (depth) => `${'{"and":'.repeat(depth)}1${'}'.repeat(depth)}`;

async function runOn(metadata, args) {
  const { root } = fixtureProject();
  writeFiles(root, { [METADATA]: metadata, 'crm.yaml': 'module: crm\nmodels: { lead: { name: text } }\n' });
  const { run } = await armatureIn(root, undefined, { env: { NODE_OPTIONS: '--max-old-space-size=256' } });
  const { exitCode, stdout, stderr } = await run(args);
  return { exitCode, text: stdout + stderr };
}

test.each([
  [APPLY, 2],
  [['schema'], 2],
  [['check'], 1],
])('%j refuses a file of too many values', async (args, exitCode) => {
  expect(await runOn(moduleWith('views', `${'{},'.repeat(10e6)}{}`), args)).toEqual({
    exitCode,
    text: expect.stringMatching(/over 2,000,000 values; split it/),
  });
});

test('a change is refused if its module could not be read afterwards', async () => {
  expect(await runOn(moduleWith('notes', `${'1,'.repeat(1_999_950)}1`), APPLY)).toEqual({
    exitCode: 2,
    text: expect.stringMatching(/could not be read after this change.*2,000,000 values/),
  });
});

test('a check gives up at too many faults', async () => {
  expect(await runOn(moduleWith('views', `${'{},'.repeat(300_000)}{}`), ['check'])).toEqual({
    exitCode: 2,
    text: expect.stringMatching(/over 100,000 faults\. Restore the module crm/),
  });
});

test('a module with 50,000 list values, which have no names, can be changed', async () => {
  const values = many(50_000, (at) => `{"type":"city","value":"c${at}","display":"City"}`);
  const { root } = fixtureProject();
  writeFiles(root, {
    [METADATA]: JSON.stringify(JSON.parse(moduleWith('listOfValues', values)), null, 2),
    'crm.yaml': 'module: crm\nlists: [{ name: city, values: [Oslo] }]\n',
  });
  const { run } = await armatureIn(root, undefined, { env: { NODE_OPTIONS: '--max-old-space-size=256' } });
  const { diff } = JSON.parse((await run([...APPLY, '--json'])).stdout);
  expect(diff).toMatch(/^\+ +"value": "Oslo"/m);
  expect(diff.length).toBeLessThan(2000);
});

test.each([
  ['a condition', { filters: [{ name: 'a', model: 'lead', where: JSON.parse(nested(150)) }] }],
  ['a condition in a string', { filters: [{ name: 'a', model: 'lead', where: nested(150) }] }],
  [
    'a patch',
    { views: [{ model: 'lead', patch: [{ op: 'add', path: '/a', value: JSON.parse(nested(150)) }] }] },
  ],
])('%s of a tool call may nest no deeper than YAML', (_, sections) => {
  const { error } = blueprintSchema.safeParse({ module: 'crm', ...sections });
  expect(error.issues[0].message).toBe('Nests over 40 levels deep. Flatten it.');
});
