import { expect, test } from 'vitest';
import { packagePath } from '../../src/config/paths.js';
import { readBlueprint } from '../../src/solidx/blueprint/file.js';
import { outlineCatalog, outlineProject } from '../../src/solidx/outline.js';
import { queryMetadata } from '../../src/solidx/query.js';
import { worksProject } from '../support/check.js';
import { apply, fixtureProject } from '../support/project.js';

async function crmProject() {
  const project = fixtureProject();
  await apply(project, await readBlueprint(packagePath('examples/crm.yaml')));
  return project;
}

test('the outline shows fields, relations and roles', async () => {
  expect(outlineProject(fixtureProject())).toContain('no modules yet');
  const outline = outlineProject(await crmProject());
  expect(outline).toContain(
    'contact: name shortText required key, email email, phone shortText, company many-to-one company',
  );
  expect(outline).toContain('role Sales: Lead read/create/update');
});

test('a model is described with what points at it and who may use it', async () => {
  const project = await crmProject();
  expect(queryMetadata(project, { model: 'Companies' })).toMatch(
    /pointed at by:\n {2}contact\.company[\s\S]*seen by Admin, Sales[\s\S]*Sales: Company read$/,
  );
  expect(
    JSON.parse(queryMetadata(project, { model: 'lead', section: 'fields', name: 'stage' })),
  ).toMatchObject({ defaultValue: 'new' });
  expect(queryMetadata(project, { model: 'lead', section: 'views' }).split('\n')).toHaveLength(3);
  expect(() => queryMetadata(project, { section: 'veiws' })).toThrow('Did you mean "views"');
});

test('answers stay bounded on a huge project', async () => {
  const project = fixtureProject();
  const fields = Array.from({ length: 12 }, (_, index) => `field${index}`);
  await apply(project, {
    module: 'huge',
    models: Array.from({ length: 200 }, (_, index) => ({ name: `thing${index}`, fields })),
  });
  expect(outlineProject(project)).toMatch(/200 models: thing0, .*thing199\nShortened/);
  const page = queryMetadata(project, { section: 'views', page: 2 });
  expect(page.length).toBeLessThan(12_200);
  expect(page).toMatch(/Page 2 of \d+/);
});

test('a field, a view and a role are each described by what refers to them', async () => {
  const project = await worksProject(({ doc, list }) => {
    const securityRuleConfig = { filters: { site: { name: { $eq: 'Depot' } } } };
    doc.securityRules = [
      { name: 'depot', roleUserKey: 'Clerk', modelMetadataUserKey: 'worker', securityRuleConfig },
    ];
    list.layout.attrs.export = ['Clerk'];
  });
  const uses = (usesOf) => queryMetadata(project, { usesOf }).split('\n  ').join('; ');
  for (const part of [
    'Model site (userKeyFieldUserKey)',
    'View site-list-view',
    'Security rule depot',
    'may edit:; Admin; Manager',
  ])
    expect(uses('site.name')).toContain(part);
  expect(uses('worker.site')).toContain('Field site.workers (relationCoModelFieldName)');
  expect(uses('site-list-view')).toContain('by:; Action site-list-action (viewUserKey)\n');
  for (const part of ['Menu site-menu-item (roles)', 'View worker-list-view (export)', 'depot (roleUserKey)'])
    expect(uses('clerk')).toContain(part);
  expect(() => uses('site.nmae')).toThrow('Did you mean "site.name"');
});

test('an outline that must leave models out ends after a whole name', () => {
  const models = Array.from({ length: 1000 }, (_, index) => ({ singularName: `warehouse${index}Shelf` }));
  const modules = [{ name: 'huge', text: null, document: { moduleMetadata: { name: 'huge', models } } }];
  expect(outlineCatalog({ modules })).toMatch(/Shelf, …\nShortened/);
});
