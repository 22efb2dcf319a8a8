import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blueprintSchema } from '../../../src/solidx/blueprint/schema.js';
import { buildCatalog } from '../../../src/solidx/build/index.js';
import { addedFaults } from '../../../src/solidx/check/added.js';
import { RULES } from '../../../src/solidx/check/rules/index.js';
import { newIssues, runRules } from '../../../src/solidx/check/run.js';
import { Sources } from '../../../src/solidx/check/sources.js';
import { unaffectedParts } from '../../../src/solidx/check/unaffected.js';
import { copyCatalog, loadCatalog, modelsOf } from '../../../src/solidx/metadata/catalog.js';
import { walk } from '../../../src/solidx/metadata/json.js';
import { referrersOf } from '../../../src/solidx/referrers.js';
import { fixtureProject } from '../../support/project.js';

const NAMES = ['city', 'site', 'crew', 'worker', 'shift'];

/**
 * Each model points at the one before it, and the last one's list searches through all of them.
 * The first three are in one module, and the rest in another.
 */
function chain(project) {
  const models = NAMES.map((name, at) => ({
    name,
    fields: [
      { name: `${name}Title`, type: 'shortText' },
      ...(at ? [{ name: `own${at}`, to: NAMES[at - 1] }] : []),
    ],
  }));
  const roles = [{ name: 'Clerk', can: [{ model: '*', do: ['read'] }] }];
  const catalog = [
    { module: 'works', models: models.slice(0, 3), roles },
    { module: 'yard', models: models.slice(3) },
  ].reduce((last, each) => buildCatalog(last, blueprintSchema.parse(each)).catalog, loadCatalog(project));
  const filters = { own4: { own3: { own2: { own1: { cityTitle: { $eq: 'a' } } } } } };
  const list = catalog.modules[1].document.views.find(({ name }) => name === 'shift-list-view');
  Object.assign(list.layout.attrs, { predefinedSearches: [{ filters }], export: ['Clerk'] });
  return catalog;
}

test('skipping what a change cannot affect loses no fault', () => {
  const project = fixtureProject();
  const before = chain(project);
  const sources = new Sources(project);
  const old = runRules(RULES, before, { sources });
  const damage = fc.record({
    module: fc.nat(1),
    among: fc.constantFrom('moduleMetadata', 'moduleMetadata', 'views', 'actions', 'roles'),
    place: fc.nat(),
    value: fc.constantFrom(undefined, true, 'other', 'yard_shift', ...NAMES),
  });
  const property = fc.property(fc.array(damage, { minLength: 1, maxLength: 2 }), (damages) => {
    const after = copyCatalog(before);
    for (const { module, among, place, value } of damages) {
      const places = [];
      walk(after.modules[module].document[among], (holder) => {
        const more = holder.ormType ? ['required', 'isUserKey'] : [];
        for (const key of [...Object.keys(holder), ...more]) places.push([holder, key]);
      });
      if (places.length === 0) continue;
      const [holder, key] = places[place % places.length];
      if (value === undefined && Array.isArray(holder)) holder.splice(Number(key), 1);
      else holder[key] = value ?? null;
    }
    const messages = (faults) => faults.map(({ message }) => message).sort();
    expect(messages(addedFaults(project, before, after))).toEqual(
      messages(newIssues(old, runRules(RULES, after, { sources }))),
    );
  });
  fc.assert(property, { seed: 11, numRuns: 300 });
});

test.each([
  [
    'a renamed field',
    ({ models }) => Object.assign(models[0].fields[0], { name: 'x' }),
    'names the field "cityTitle"',
  ],
  ['a removed model', ({ models }) => models.pop(), 'points at the model "crew"'],
  ['a removed role', (_, document) => document.roles.pop(), 'names the role "Clerk"'],
])('%s is a fault in the other module that names it', (_, change, message) => {
  const project = fixtureProject();
  const before = chain(project);
  const after = copyCatalog(before);
  change(after.modules[0].document.moduleMetadata, after.modules[0].document);
  expect(addedFaults(project, before, after)).toContainEqual(
    expect.objectContaining({ module: 'yard', message: expect.stringContaining(message) }),
  );
});

test('a field is found where a search reaches it through several relations', () => {
  const project = fixtureProject();
  const catalog = chain(project);
  const [title] = modelsOf(catalog.modules[0])[0].fields;
  expect(referrersOf(project, catalog, [title])[0]).toContain('View shift-list-view (cityTitle)');
});

test('a new field leaves only its model and those that point at it to be checked', () => {
  const before = chain(fixtureProject());
  const blueprint = blueprintSchema.parse({
    module: 'works',
    models: [{ name: 'city', fields: { size: 'int' } }],
  });
  const { catalog, module } = buildCatalog(before, blueprint);
  const skipped = unaffectedParts(before, catalog);
  const checked = modelsOf(module).filter((model) => !skipped.has(model));
  expect(checked.map(({ singularName }) => singularName)).toEqual(['city', 'site']);
});
