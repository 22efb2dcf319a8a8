// The builder, on a project whose models each point at the one before, with screens, menus and two roles.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { madeOnce } from '../support/fixtures.js';
import { AGENT_INTERFACES, alike } from '../support/interfaces/index.js';
import { modelName, shopBlueprint } from '../support/shop.js';
import { loadSources } from '../support/sources.js';

const { apply, planChange, projectAt, writeChangeset, writeProject } = await loadSources([
  'test/support/project',
  'src/solidx/project',
  'src/solidx/plan-change',
  'src/solidx/changeset/write',
]);

const PROJECTS = { sizes: [40, 400], unit: 'models' };
/** Work on one model should hardly notice the others, though their file must be read and written. */
const ONE_MODEL = { ...PROJECTS, growth: 2 };
const SUBJECT = modelName(1);
const change = (field) => ({ module: 'shop', models: [{ name: SUBJECT, fields: [field] }] });
const ADDITION = change({ name: 'extra', type: 'int' });
const RENAME = change({ name: 'sku', renamedFrom: 'code' });

function blueprints(count, modules) {
  const models = shopBlueprint(count).models.map((model, index) => ({
    ...model,
    menu: `Group ${Math.floor(index / 10)}`,
    fields: [...model.fields, { name: 'earlier', to: modelName(Math.max(index - 1, 0)) }],
  }));
  const roles = Object.entries({ Reader: 'read', Editor: 'all' }).map(([name, verb]) => ({
    name,
    can: [{ model: '*', do: [verb] }],
  }));
  const each = count / modules;
  return Array.from({ length: modules }, (_, index) => ({
    module: index === 0 ? 'shop' : modelName(index, 'shop'),
    models: models.slice(index * each, (index + 1) * each),
    roles,
  }));
}

const keyOf = (size, modules) => `builder-${size}-${modules}`;

function project({ size, folder }, modules = 1) {
  return madeOnce(keyOf(size, modules), folder, async () => {
    const made = writeProject(folder, { builder: true });
    // Only the module that the scenarios change needs its code, which is most of the time that this takes.
    for (const blueprint of blueprints(size, modules)) {
      const withoutCode = blueprint.module !== 'shop';
      await writeChangeset(made, await planChange(made, blueprint, { withoutCode }));
    }
  });
}

function applied(driver, { folder }, blueprint, option = '--yes') {
  writeFileSync(join(folder, 'change.json'), JSON.stringify(blueprint));
  return driver.command(['apply', 'change.json', option]);
}

const inShop = ({ folder }, path) => join(folder, 'solid-api/src/shop', path);
const metadataOf = (place) => inShop(place, 'metadata/shop-metadata.json');

function assertExtra(place, expected) {
  for (const file of [metadataOf(place), inShop(place, 'entities/item-bax.entity.ts')])
    assert.equal(/\bextra\b/.test(readFileSync(file, 'utf8')), expected);
}

/** The planner hands the task to the builder, which makes this call and then answers. */
const builderCalling = (name, args) => () => [
  { calls: [{ name: 'plan', args: { steps: [{ id: 'one', agent: 'solidx_agent', task: 'Do it' }] } }] },
  { calls: [{ name, args }] },
  'Finale',
];

const addingByCommand = (name, modules) => ({
  name,
  ...ONE_MODEL,
  prepare: (place) => project(place, modules),
  through: { headless: (driver, place) => applied(driver, place, ADDITION) },
  check: (_, place) => assertExtra(place, true),
});

export default [
  {
    name: 'Creating a module, with its code',
    ...PROJECTS,
    prepare: ({ folder }) => writeProject(folder, { builder: true }),
    through: { headless: (driver, place) => applied(driver, place, blueprints(place.size, 1)[0]) },
    check(_, place) {
      assert.equal(readdirSync(inShop(place, 'entities')).length, place.size);
      // The other scenarios start from this project.
      return madeOnce(keyOf(place.size, 1), place.folder, () => undefined);
    },
  },
  addingByCommand('Applying one more field', 1),
  addingByCommand('Applying one more field, among 20 modules', 20),
  {
    name: 'Asking for one more field, and approving it',
    ...ONE_MODEL,
    prepare: project,
    model: builderCalling('solid_apply', ADDITION),
    through: {
      ...alike(AGENT_INTERFACES, async (driver) => {
        assert.ok((await driver.send('Add a field')).waiting);
        return driver.approve({ until: 'Finale' });
      }),
      mcp: (driver) => driver.call('solid_apply', ADDITION),
    },
    check: (_, place) => assertExtra(place, true),
  },
  {
    // Every source file is searched for the old name.
    name: 'A dry run of renaming a field',
    ...PROJECTS,
    prepare: project,
    through: { headless: (driver, place) => applied(driver, place, RENAME, '--dry-run') },
    check: ({ text }) =>
      assert.match(text, /Rename the field itemBax\.code to sku[\s\S]*item-bax\.entity\.ts/),
  },
  {
    name: 'Undoing one field',
    ...ONE_MODEL,
    async prepare(place) {
      await project(place);
      await apply(projectAt(place.folder), ADDITION);
    },
    through: {
      headless: (driver) => driver.command(['undo', '--yes']),
      mcp: (driver) => driver.call('solid_undo'),
    },
    check: (_, place) => assertExtra(place, false),
  },
  {
    name: 'Checking a project',
    ...PROJECTS,
    prepare: project,
    through: {
      chat: (driver) => driver.command('/check', 'in 1 module'),
      headless: (driver) => driver.command(['check']),
      mcp: (driver) => driver.call('solid_check'),
    },
    check: ({ text }) => assert.match(text, /No faults in 1 module/),
  },
  {
    name: 'Repairing a field name on every screen',
    ...PROJECTS,
    async prepare(place) {
      await project(place);
      const text = readFileSync(metadataOf(place), 'utf8');
      writeFileSync(metadataOf(place), text.replace(/("attrs": \{\s+"name": )"startsOn"/g, '$1"starts_on"'));
    },
    through: { headless: (driver) => driver.command(['check', '--fix', '--yes']) },
    check: ({ text }, { size }) => assert.match(text.replace(',', ''), RegExp(`Made ${size * 3} repairs`)),
  },
  {
    name: 'Drawing the schema',
    ...PROJECTS,
    prepare: project,
    through: {
      chat: (driver) => driver.command('/schema', /\d+ relations/),
      headless: (driver) => driver.command(['schema']),
      rest: async (driver) => ({
        text: `${(await driver.request('GET', '/schema')).entities.length} models`,
      }),
    },
    check: ({ text }, { size }) => assert.match(text, RegExp(`\\b${size} models`)),
  },
  {
    // An agent's turn also pays for the outline in its prompt.
    name: 'Asking what refers to a model',
    ...ONE_MODEL,
    prepare: project,
    model: builderCalling('get_metadata', { model: SUBJECT }),
    through: {
      ...alike(['headless', 'websocket'], async (driver, { model }) => {
        await driver.send('What refers to it?');
        return model.requests.at(-1).messages.at(-1);
      }),
      mcp: (driver) => driver.call('get_metadata', { model: SUBJECT }),
    },
    check: ({ text }) => assert.match(text, /itemCax\.earlier \(many-to-one\)/),
  },
];
