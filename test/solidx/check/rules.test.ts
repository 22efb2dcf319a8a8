import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../../src/config/paths.js';
import { readBlueprint } from '../../../src/solidx/blueprint/file.js';
import { addedFaults, refuseOrNote } from '../../../src/solidx/check/added.js';
import { SEVERITY } from '../../../src/solidx/check/codes.js';
import { loadCatalog } from '../../../src/solidx/metadata/catalog.js';
import { codesAt, fieldNode, findingsAt, worksProject } from '../../support/check.js';
import { apply, fixtureProject, plan, writeFiles } from '../../support/project.js';

const set = Object.assign;
const computed = (more) => ({
  type: 'computed',
  computedFieldValueType: 'string',
  computedFieldValueProvider: 'NoopsEntityComputedFieldProviderService',
  ...more,
});
const job = (more) => ({
  scheduleName: 'nightly',
  job: 'Nightly',
  moduleUserKey: 'works',
  frequency: 'Daily',
  ...more,
});
const rule = (filters, more = {}) => [
  {
    name: 'own',
    roleUserKey: 'Clerk',
    modelMetadataUserKey: 'worker',
    securityRuleConfig: { filters },
    ...more,
  },
];
const mine = { $eq: '$activeUserId' };
const sequence = { sequenceName: 'n', moduleUserKey: 'works', modelUserKey: 'worker', fieldUserKey: 'name' };

const FAULTS = [
  ['module-name', ({ doc }) => set(doc.moduleMetadata, { name: 'work' })],
  ['legacy-flags', ({ site }) => set(site, { isLegacyTable: true })],
  ['obsolete-flags', ({ site }) => set(site, { isLegacyTable: false })],
  ['wrong-shape', ({ doc }) => doc.views.push(null)],
  ['wrong-shape', ({ field }) => set(field('wage'), { required: 'false' })],
  ['missing-key', ({ field }) => delete field('wage').displayName],
  ['missing-key', ({ site }) => delete site.fields],
  ['missing-key', ({ doc }) => delete doc.actions.find(({ type }) => type === 'solid').viewUserKey],
  ['missing-section', ({ doc }) => delete doc.menus],
  ['misspelt-key', ({ field }) => set(field('wage'), { defaultvalue: '1' })],
  ['invalid-value', ({ field }) => set(field('site'), { relationType: 'one-to-one' })],
  ['invalid-value', ({ field }) => set(field('site'), { relationCascade: 'delete' })],
  ['invalid-value', ({ list }) => set(list, { type: 'table' })],
  ['duplicate-name', ({ add }) => add({ name: 'wage', type: 'int' })],
  ['duplicate-table', ({ site, worker }) => set(worker, { tableName: site.tableName })],
  ['invalid-name', ({ add }) => add({ name: 'day rate', type: 'int' })],
  ['reserved-name', ({ add }) => add({ name: 'createdAt', type: 'date' })],
  ['reserved-name', ({ add }) => add({ name: 'id', type: 'int' })],
  ['reserved-name', ({ site }) => set(site, { singularName: 'media' })],
  ['unknown-data-source', ({ site }) => set(site, { dataSource: 'archive' })],
  ['unknown-parent', ({ site }) => set(site, { isChild: true, parentModelUserKey: 'worker' })],
  ['unsupported-model', ({ worker }) => set(worker, { isChild: true, parentModelUserKey: 'site' })],
  ['missing-primary-key', ({ site }) => set(site, { legacyTableType: 'existing_id' })],
  ['unknown-user-key', ({ site }) => set(site, { userKeyFieldUserKey: 'code' })],
  ['conflicting-user-key', ({ field }) => set(field('grade'), { isUserKey: true })],
  ['missing-user-key', ({ site }) => delete site.userKeyFieldUserKey && delete site.fields[0].isUserKey],
  ['unknown-field-type', ({ field }) => set(field('wage'), { type: 'integer' })],
  ['invalid-orm-type', ({ field }) => set(field('name'), { ormType: 'string' })],
  ['invalid-default', ({ field }) => set(field('wage'), { defaultValue: 'many' })],
  ['invalid-default', ({ field }) => set(field('grade'), { defaultValue: 'Low' })],
  ['invalid-default', ({ field }) => set(field('name'), { defaultValue: "O'Neil" })],
  ['ignored-default', ({ field }) => set(field('active'), { defaultValue: true })],
  ['ignored-default', ({ field }) => set(field('wage'), { type: 'decimal', defaultValue: '0' })],
  ['invalid-regex', ({ field }) => set(field('name'), { regexPattern: '[a-' })],
  ['invalid-selection', ({ field }) => field('grade').selectionStaticValues.push('mid:So, so')],
  ['invalid-selection', ({ field }) => field('grade').selectionStaticValues.push({ value: 'mid' })],
  ['invalid-selection', ({ field }) => delete field('grade').selectionStaticValues],
  ['invalid-context', ({ add }) => add(computed({ computedFieldValueProviderCtxt: '{a:1}' }))],
  ['no-protection', ({ field }) => set(field('name'), { encrypt: true })],
  ['marked-for-removal', ({ field }) => set(field('wage'), { isMarkedForRemoval: true })],
  ['missing-inverse', ({ worker }) => worker.fields.pop()],
  ['unpaired-inverse', ({ site }) => site.fields.pop()],
  ['mismatched-inverse', ({ field }) => set(field('site'), { relationCoModelFieldName: 'name' })],
  [
    'join-table-owner',
    ({ site, field }) =>
      [site.fields[1], field('site')].map((side) => set(side, { relationType: 'many-to-many' })),
  ],
  ['required-set-null', ({ field }) => set(field('site'), { required: true, relationCascade: 'set null' })],
  ['ignored-key', ({ field }) => set(field('site'), { columnName: 'place' })],
  ['unknown-module', ({ field }) => set(field('site'), { relationModelModuleName: 'hr' })],
  ['unknown-model', ({ field }) => set(field('site'), { relationCoModelSingularName: 'Site' })],
  ['unknown-model', ({ list }) => set(list, { modelUserKey: 'labour' })],
  ['unknown-field', ({ doc }) => set(doc, { securityRules: rule({ site: { owner: mine } }) })],
  ['unknown-view', ({ doc, list }) => doc.views.splice(doc.views.indexOf(list), 1)],
  ['unknown-action', ({ menu }) => set(menu, { actionUserKey: 'gone' })],
  ['unknown-menu', ({ menu }) => set(menu, { parentMenuItemUserKey: 'gone' })],
  ['unknown-role', ({ menu }) => set(menu, { roles: ['Boss'] })],
  ['unknown-entry', ({ add }) => add({ type: 'mediaSingle', mediaStorageProviderUserKey: 'disk' })],
  ['invalid-layout', ({ list }) => set(list, { layout: JSON.stringify(list.layout) })],
  ['unknown-layout-field', ({ list }) => list.layout.children.push(fieldNode('phone'))],
  ['unknown-layout-node', ({ form }) => form.layout.children.push({ type: 'tab' })],
  ['required-not-on-form', ({ add }) => add({ type: 'int', required: true })],
  ['missing-card-widget', ({ list }) => set(list, { type: 'card' })],
  ['menu-order', ({ doc }) => doc.menus.reverse()],
  ['menu-without-action', ({ menu }) => set(menu, { actionUserKey: '' })],
  ['menu-hidden', ({ menu }) => set(menu, { roles: ['Clerk'] })],
  ['empty-permissions', ({ role }) => set(role, { permissions: [] })],
  ['wildcard-permission', ({ role }) => role.permissions.push('SiteController.*')],
  ['duplicate-permission', ({ role }) => role.permissions.push(role.permissions[0])],
  ['unknown-permission', ({ role }) => role.permissions.push('SiteController.open')],
  ['unbuilt-permission', ({ role }) => role.permissions.push('WorkerController.create')],
  ['unused-permission', ({ doc }) => doc.permissions.push('SiteController.open')],
  ['invalid-rule', ({ doc }) => set(doc, { securityRules: rule({ id: mine }, { roleUserKey: 'Boss' }) })],
  [
    'repeated-active-user',
    ({ doc }) => set(doc, { securityRules: rule({ $or: [{ id: mine }, { createdBy: mine }] }) }),
  ],
  ['invalid-filter', ({ doc }) => set(doc, { securityRules: rule({ id: { $equals: 1 } }) })],
  ['plain-password', ({ doc }) => set(doc, { users: [{ username: 'ann', password: 'secret' }] })],
  ['invalid-schedule', ({ doc }) => set(doc, { scheduledJobs: [job({ frequency: 'Custom' })] })],
  ['inactive-job', ({ doc }) => set(doc, { scheduledJobs: [job({})] })],
  ['sequence-reset', ({ doc }) => set(doc, { modelSequences: [{ ...sequence, currentValue: 7 }] })],
  [
    'missing-template',
    ({ doc }) => set(doc, { emailTemplates: [{ name: 'a', displayName: 'A', body: 'a.handlebars.html' }] }),
  ],
  ['unknown-provider', ({ add }) => add(computed({ computedFieldValueProvider: 'Total' }))],
  ['unknown-extension', ({ form }) => set(form.layout, { onFieldChange: 'recount' })],
  ['missing-entity', ({ site }) => set(site, { singularName: 'place' })],
  ['entity-out-of-step', ({ add }) => add({ type: 'int' })],
  ['entity-out-of-step', ({ worker }) => worker.fields.splice(1, 1)],
  ['entity-out-of-step', ({ site }) => set(site, { tableName: 'sites' })],
  ['column-change', ({ site }) => set(site.fields[0], { max: 100 })],
];

test('a sound project has no findings, whatever system fields and unknown keys it uses', async () => {
  const { root } = await worksProject(({ list, field, role }) => {
    list.layout.children.push(fieldNode('createdAt'));
    field('wage').someNewerKey = 1;
    role.permissions.push('SiteController.close', 'UserController.findMany', 'mcp:invoke');
  });
  expect(findingsAt(root)).toEqual([]);
});

test.each(FAULTS)('finds %s (%#)', async (code, edit) => {
  expect(codesAt((await worksProject(edit)).root)).toContain(code);
});

test('the manual lists every code with its severity', () => {
  const manual = readFileSync(packagePath('docs/check.md'), 'utf8');
  const listed = [...manual.matchAll(/^\| `([a-z-]+)` \| (error|warning) \|/gm)].map((row) => row.slice(1));
  expect(Object.fromEntries(listed)).toEqual(SEVERITY);
});

test('code counts once it is written, decorated and registered', async () => {
  const { root } = await worksProject(({ doc, list }) => {
    doc.scheduledJobs = [job({ isActive: true })];
    doc.emailTemplates = [{ name: 'a', displayName: 'A', body: 'a.html' }];
    list.layout.attrs.headerButtons = [{ attrs: { action: 'Calculate' } }];
  });
  const write = (path, text) => {
    writeFiles(root, { [path]: text });
    return codesAt(root);
  };
  expect(write('solid-api/src/works/metadata/email-templates/a.html', 'Hi')).toEqual([
    'unknown-extension',
    'unknown-provider',
  ]);
  const ui = 'solid-ui/src/works/works.ui-module.ts';
  expect(write(ui, 'export default { extensionComponents: [/* { name: "Calculate" } */] }')).toHaveLength(2);
  expect(write(ui, 'export default { extensionComponents: [{ name: "Calculate" }] }')).toHaveLength(1);
  const nest = (providers) =>
    `import { A, Nightly, B } from './job';\n@Module({ providers: [${providers}] }) class M {}`;
  write('solid-api/src/works/works.module.ts', nest('A'));
  expect(write('solid-api/src/works/job.ts', '@ScheduledJobProvider()\nexport class Nightly {}')).toEqual([
    'unregistered-provider',
  ]);
  expect(write('solid-api/src/works/works.module.ts', nest('A, Nightly'))).toEqual([]);
  expect(write('solid-api/src/works/job.ts', 'export class Nightly {}')).toEqual(['unregistered-provider']);
});

test('a model that another module takes over is reported, and its views are not judged by the wrong one', async () => {
  const project = await worksProject();
  const site = { ...project.doc.moduleMetadata.models[0], tableName: 'hr_site', fields: [] };
  const hr = {
    moduleMetadata: { name: 'hr', displayName: 'HR', models: [site] },
    views: [],
    actions: [],
    menus: [],
  };
  writeFiles(project.root, { 'solid-api/src/hr/metadata/hr-metadata.json': JSON.stringify(hr) });
  expect(findingsAt(join(project.root, 'solid-api/src/works'))).toMatchObject([
    {
      code: 'duplicate-name',
      path: '/moduleMetadata/models/0',
      message: expect.stringContaining('module hr'),
    },
  ]);
});

test("the generator's own entities are in step", async () => {
  const project = fixtureProject({ builder: true });
  await apply(project, await readBlueprint(packagePath('examples/crm.yaml')));
  expect(findingsAt(project.root)).toEqual([]);
}, 60_000);

test('a blueprint is refused only for the faults that it adds', async () => {
  const project = await worksProject(({ doc, list }) => {
    list.layout.children.push(fieldNode('phone'));
    doc.securityRules = rule({ id: mine });
  });
  const change = (field) => plan(project, { module: 'works', models: [{ name: 'worker', fields: [field] }] });
  expect((await change({ name: 'age', type: 'int' })).notes.join()).not.toContain('phone');
  const { notes } = await change({ name: 'total', type: 'computed', provider: 'Total' });
  expect(notes.filter((note) => note.includes('Total'))).toHaveLength(1);
  await expect(change({ name: 'photo', type: 'image', storage: 'vault' })).rejects.toThrow(
    /has 1 fault.*\n- works: .*worker\.photo.*vault/,
  );

  const [before, after] = [loadCatalog(project), loadCatalog(project)];
  const { views } = after.modules[0].document;
  views.reverse();
  views.find(({ name }) => name === 'worker-list-view').layout.onListLoad = 'greet';
  views.find(({ name }) => name === 'site-list-view').layout.children.unshift(fieldNode('phone'));
  const faults = addedFaults(project, before, after);
  expect(faults.map(({ code, refuses }) => [code, refuses])).toEqual([
    ['unknown-layout-field', true],
    ['unknown-extension', false],
  ]);
  expect(() => refuseOrNote('The blueprint', faults, [])).toThrow(
    /has 1 fault.*\n- works: View site-list-view/,
  );
  const ui = {
    path: 'solid-ui/src/a.ui-module.ts',
    before: null,
    after: 'extensionFunctions: [{ name: "greet" }]',
  };
  expect(addedFaults(project, before, after, [ui])).toHaveLength(1);
});

test('a many-to-one may state the column that TypeORM gives it, which has no break at a digit', async () => {
  const { root } = await worksProject(({ add }) =>
    add({
      name: 'site2',
      columnName: 'site2_id',
      type: 'relation',
      relationType: 'many-to-one',
      relationCoModelSingularName: 'site',
    }),
  );
  expect(codesAt(root)).not.toContain('ignored-key');
});
