import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/config/paths.js';
import { readBlueprint } from '../../src/solidx/blueprint/file.js';
import { blueprintSchema } from '../../src/solidx/blueprint/schema.js';
import { buildCatalog } from '../../src/solidx/build/index.js';
import { renderDiff } from '../../src/solidx/changeset/index.js';
import { minimalCore } from '../../src/solidx/metadata/core.js';
import { metadataPath } from '../../src/solidx/project.js';
import { blueprints } from '../support/blueprints.js';
import { apply, fixtureProject, plan, readMetadata, snapshot, writeFiles } from '../support/project.js';

const crm = await readBlueprint(packagePath('examples/crm.yaml'));
const lead = (...fields) => ({ module: 'crm', models: [{ name: 'lead', fields }] });
const empty = { modules: [], core: { name: 'solid-core', document: minimalCore(), text: null } };
const build = (blueprint, catalog = empty) => buildCatalog(catalog, blueprintSchema.parse(blueprint));
const fieldsOf = (document, name) =>
  Object.fromEntries(
    document.moduleMetadata.models
      .find((model) => model.singularName === name)
      .fields.map((field) => [field.name, field]),
  );
const shown = (node) => (node.type === 'field' ? [node.attrs.name] : node.children.flatMap(shown));

async function crmProject() {
  const project = fixtureProject();
  await apply(project, crm);
  return project;
}

test.each([
  ['0.1.10', 'solid-api/src/crm/metadata/crm-metadata.json'],
  ['0.1.9', 'solid-api/module-metadata/crm/crm-metadata.json'],
])('core %s gets its file at %s, and a preview writes nothing', async (core, path) => {
  const project = fixtureProject({ core });
  const before = snapshot(project.root);
  const changeset = await plan(project, crm);
  expect(changeset.files.map((file) => file.path)).toEqual([path]);
  expect(changeset.notes.join()).toContain('No backend code was generated');
  expect(JSON.parse(JSON.stringify(changeset))).toEqual(changeset);
  expect(snapshot(project.root)).toEqual(before);
});

test('plain meanings are taken, and reported', () => {
  const fields = [
    { name: 'published_date', type: 'Date' },
    { name: 'title', type: 'string' },
    { name: 'size', type: 'enum', values: [1, 'On hold'], default: 'on_hold' },
    { name: 'hot', type: 'bool', default: true },
    'id',
  ];
  const { module, notes } = build({ module: 'Help Desk', models: [{ name: 'Fee Type', fields }] });
  expect(module.document.moduleMetadata.models[0]).toMatchObject({
    singularName: 'feeType',
    pluralName: 'feeTypes',
    tableName: 'help_desk_fee_type',
    userKeyFieldUserKey: 'title',
  });
  expect(fieldsOf(module.document, 'feeType')).toEqual({
    publishedDate: expect.objectContaining({ type: 'date' }),
    title: expect.not.objectContaining({ unique: true }),
    size: expect.objectContaining({
      selectionStaticValues: ['1:1', 'On hold:On hold'],
      defaultValue: 'On hold',
    }),
    hot: expect.objectContaining({ defaultValue: 'true' }),
  });
  expect(notes).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^Read "Help Desk" as help-desk, "Fee Type" as feeType, .*"string" as shortText/),
      expect.stringContaining('Left out id'),
    ]),
  );
});

test('every fault comes at once, with its place and the choices', () => {
  const blueprint = lead(
    { name: 'a', type: 'shorttxt' },
    { name: 'b', to: 'leed' },
    { name: 'c', values: ['x, y'] },
    { name: 'd', regex: '(' },
  );
  expect(() => build(blueprint)).toThrow(
    /4 faults[\s\S]*lead\.a\.type.*Did you mean "shortText"[\s\S]*lead\.b.*Did you mean "lead"[\s\S]*lead\.c.*comma[\s\S]*lead\.d.*compile/,
  );
});

test.each(['user', 'Users', 'Setting', 'module', 'lead', 'salesModule', '2fa', '顧客'])(
  'the model name %s is refused',
  (name) => {
    expect(() => build({ module: 'sales', models: [{ name }] }, build(crm).catalog)).toThrow(
      `The model name "${name}"`,
    );
  },
);

test.each([
  [{ name: 'companyId' }, /share a property/],
  [{ name: 'constructor' }, /reserved/],
  [{ name: 'note', default: "it's" }, /apostrophe/],
  [{ name: 'when', type: 'date', default: 'now' }, /no moving default/],
  [{ name: 'total', type: 'computed', provider: 'Sum', context: '{' }, /JSON object/],
])('%j is refused on an existing model', (field, cause) => {
  expect(() => build(lead(field), build(crm).catalog)).toThrow(cause);
});

test('a later field appears in each view, and the diff only adds', async () => {
  const project = await crmProject();
  const changeset = await apply(project, lead({ name: 'source', values: ['web'] }));
  const views = readMetadata(project, 'crm').views.filter((view) => view.modelUserKey === 'lead');
  expect(views.map((view) => [view.type, shown(view.layout).includes('source')])).toEqual([
    ['list', true],
    ['tree', true],
    ['form', true],
  ]);
  expect(changeset.changedModels).toEqual(['lead']);
  expect(renderDiff(changeset)).not.toMatch(/^-(?!--)/m);
});

test('a choice that rows may hold is never dropped', () => {
  const { module } = build(lead({ name: 'stage', values: ['won:Closed', 'parked'] }), build(crm).catalog);
  expect(fieldsOf(module.document, 'lead').stage.selectionStaticValues).toEqual([
    'new:New',
    'contacted:Contacted',
    'qualified:Qualified',
    'won:Closed',
    'lost:Lost',
    'parked:Parked',
  ]);
});

test.each([
  [{ name: 'players', to: 'player', many: true }, { name: 'team', to: 'team' }, 'one-to-many'],
  [{ name: 'squad', to: 'player', many: true, inverse: 'club' }, { name: 'club', to: 'team' }, 'one-to-many'],
  [{ name: 'squad', type: 'hasMany', to: 'player' }, { name: 'club', to: 'team' }, 'one-to-many'],
  [{ name: 'players', to: 'player', many: true }, { name: 'teams', to: 'team', many: true }, 'many-to-many'],
])('%j and %j are two sides of one relation', (near, far, relationType) => {
  const blueprint = {
    module: 'sport',
    models: [
      { name: 'team', fields: ['name', near] },
      { name: 'player', fields: ['name', far] },
    ],
  };
  const { module, catalog } = build(blueprint);
  expect(module.document.moduleMetadata.models.map((model) => model.fields.length)).toEqual([2, 2]);
  expect(fieldsOf(module.document, 'team')[near.name]).toMatchObject({
    relationType,
    relationCoModelFieldName: far.name,
  });
  expect(build(blueprint, catalog).changedModules).toEqual([]);
});

test('a relation and a role reach into another module', async () => {
  const project = await crmProject();
  const changeset = await apply(project, {
    module: 'billing',
    models: [{ name: 'invoice', menu: 'Money', fields: [{ name: 'company', to: 'company' }] }],
    roles: [
      {
        name: 'Clerk',
        can: [
          { model: 'invoice', do: ['read'] },
          { model: 'company', do: ['read'] },
          { model: 'lead', do: ['create'] },
        ],
      },
    ],
  });
  const [billing, other] = [readMetadata(project, 'billing'), readMetadata(project, 'crm')];
  const seenByClerk = ({ menus }) =>
    menus.filter((menu) => menu.roles?.includes('Clerk')).map((menu) => menu.displayName);
  expect(changeset.changedModules.toSorted()).toEqual(['billing', 'crm']);
  expect(fieldsOf(other, 'company').invoices).toMatchObject({
    relationType: 'one-to-many',
    relationModelModuleName: 'billing',
  });
  expect(billing.roles[0].permissions.filter((name) => name.startsWith('Lead'))).toEqual([
    'LeadController.create',
    'LeadController.insertMany',
  ]);
  expect([seenByClerk(billing), seenByClerk(other)]).toEqual([['Money', 'Invoices'], ['Companies']]);
  expect(other.roles).toContainEqual({ name: 'Clerk' });
});

test('invalid JSON blocks only its own module', async () => {
  const project = fixtureProject();
  writeFiles(project.root, {
    [metadataPath(project, 'old')]: '{\n  "moduleMetadata": { "name": "old",, }\n}',
  });
  await expect(plan(project, { module: 'old', models: ['thing'] })).rejects.toThrow(/line 2, column 37/);
  expect((await plan(project, crm)).files).toHaveLength(1);
});

const DATA = packagePath('../shared/solidx/data');
describe.runIf(existsSync(DATA))('real, imperfect files (needs ../shared/solidx/data)', () => {
  test.each([
    'labour-management-system-metadata.json',
    'labour-management-system-metadata.2026-02-16.json',
    'fees-portal-metadata.repaired.json',
  ])('every model of %s takes a new field', async (file) => {
    const text = readFileSync(`${DATA}/${file}`, 'utf8');
    const { name, models } = JSON.parse(text).moduleMetadata;
    const project = fixtureProject();
    writeFiles(project.root, { [metadataPath(project, name)]: text });
    const blueprint = {
      module: name,
      models: models.map((model) => ({
        name: model.singularName,
        fields: [{ name: 'rating', type: 'int' }],
      })),
    };
    const removed = renderDiff(await apply(project, blueprint)).match(/^-(?!--).*\w.*/gm);
    expect(removed).toBeNull();
    expect(
      readMetadata(project, name).moduleMetadata.models.map((model) => model.fields.at(-1).name),
    ).toEqual(models.map(() => 'rating'));
    expect((await plan(project, blueprint)).files).toEqual([]);
  });
});

describe('any valid blueprint', () => {
  const check = (property) => fc.assert(fc.property(blueprints, property), { seed: 7, numRuns: 200 });

  test('changes nothing the second time', () => {
    check((blueprint) => {
      expect(build(blueprint, build(blueprint).catalog).changedModules).toEqual([]);
    });
  });

  test('emits none of the traps', () => {
    check((blueprint) => {
      const { document } = build(blueprint).module;
      for (const { singularName, fields, userKeyFieldUserKey } of document.moduleMetadata.models) {
        expect(fields.filter((field) => field.isUserKey).map((field) => field.name)).toEqual([
          userKeyFieldUserKey,
        ]);
        expect(new Set(fields.map((field) => field.name)).size).toBe(fields.length);
        for (const field of fields.filter(
          (each) => each.type === 'relation' && each.relationCoModelSingularName !== 'user',
        )) {
          const other = fieldsOf(document, field.relationCoModelSingularName)[field.relationCoModelFieldName];
          expect(other).toMatchObject({
            relationCoModelSingularName: singularName,
            relationCoModelFieldName: field.name,
            relationType: field.relationType.split('-').reverse().join('-'),
          });
          expect([field, other].filter((side) => side.isRelationManyToManyOwner)).toHaveLength(
            field.relationType === 'many-to-many' ? 1 : 0,
          );
        }
        const form = document.views.find((view) => view.name === `${singularName}-form-view`);
        expect(shown(form.layout).toSorted()).toEqual(
          fields
            .filter((field) => field.type !== 'uuid')
            .map((field) => field.name)
            .toSorted(),
        );
      }
      for (const role of document.roles) {
        expect(role.permissions).not.toEqual([]);
        expect(document.permissions ?? []).toEqual(expect.arrayContaining(role.permissions ?? []));
      }
      document.menus.forEach((menu, index) => {
        if (!menu.parentMenuItemUserKey) return;
        const parent = document.menus
          .slice(0, index)
          .find((other) => other.name === menu.parentMenuItemUserKey);
        expect(parent.roles ?? []).toEqual(expect.arrayContaining(menu.roles ?? []));
        expect(document.actions.map((action) => action.name)).toContain(menu.actionUserKey);
      });
    });
  });
});

test.each([
  [{ required: true }, 'now required'],
  [{ unique: false }, 'no longer unique'],
  [{ label: 'Step', default: 'b' }, 'label becomes "Step", default becomes "b"'],
  [{ values: ['c', 'a:First'] }, 'gains "c"; relabels "a"'],
  [{ removeValues: ['a'] }, 'loses "a", no default'],
])('a change of %j is told as: %s', async (change, words) => {
  const project = fixtureProject();
  await apply(project, lead({ name: 'stage', values: ['a', 'b'], default: 'a', unique: true }));
  const { summary } = await plan(project, lead({ name: 'stage', ...change }));
  expect(summary).toContain(`Change lead.stage: ${words}`);
});
