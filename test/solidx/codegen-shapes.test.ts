import { dirname } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { blueprintSchema } from '../../src/solidx/blueprint/schema.js';
import { buildCatalog } from '../../src/solidx/build/index.js';
import { generate } from '../../src/solidx/codegen/generate.js';
import { loadBuilder } from '../../src/solidx/codegen/load-builder.js';
import { planCode } from '../../src/solidx/codegen/plan.js';
import { Schematics } from '../../src/solidx/codegen/schematics.js';
import { modelShape, Shapes } from '../../src/solidx/codegen/shapes.js';
import { loadCatalog } from '../../src/solidx/metadata/catalog.js';
import { fixtureProject } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

const NAMES = ['city', 'feeType', 'line2Item', 'crew'];

function job() {
  const project = fixtureProject();
  const first = { module: 'other-side', models: [{ name: 'depot', fields: ['name'] }] };
  const models = NAMES.map((name, at) => ({
    name,
    softDelete: at === 3,
    fields: [
      { name: `${name}Code`, type: 'shortText', unique: true },
      { name: 'stage', values: [name, 'other'], default: 'other' },
      { name: 'owner', to: 'user' },
      { name: `earlier${at}`, to: NAMES[Math.max(0, at - 1)] },
      ...(at % 2
        ? [{ name: 'depot', to: 'depot', required: true }]
        : [{ name: 'crews', to: 'crew', many: true }]),
    ],
  }));
  const before = buildCatalog(loadCatalog(project), blueprintSchema.parse(first)).catalog;
  const second = {
    module: 'works',
    models: [...models, { name: 'driver', parent: 'user', fields: ['licence'] }],
  };
  return planCode(project, before, buildCatalog(before, blueprintSchema.parse(second)));
}

test('code that is made once for a shape is what the builder writes for each model and field', async () => {
  // The schematics silence the console.
  vi.stubGlobal('console', { ...console });
  onTestFinished(() => vi.unstubAllGlobals());
  const dir = dirname(require.resolve('@solidxai/code-builder/package.json'));
  const builder = loadBuilder(dir, tempFolder());
  const schematics = new Schematics(builder);
  const asked = vi.spyOn(schematics, 'refreshModel');
  const work = job();
  const run = () => generate(builder.ts, schematics, work, async () => undefined);
  const shared = await run();
  const calls = asked.mock.calls.length;

  const unshared = vi
    .spyOn(Shapes.prototype, 'codeFor')
    .mockImplementation((subject, _, make) => make(subject));
  onTestFinished(() => unshared.mockRestore());
  expect(shared).toEqual(await run());
  expect(calls).toBeLessThan(asked.mock.calls.length - calls);
});

test.each([
  ['fee', ({ singularName }) => singularName.toUpperCase(), 'FEE'],
  ['fee', ({ displayName }) => displayName, 'Fee'],
  ['fee_type', ({ singularName }) => singularName, 'fee_type'],
])(
  'a name that no stand-in covers is written by the builder itself: %s',
  async (singularName, write, code) => {
    const model = { singularName, displayName: 'Fee' };
    const shape = modelShape({ name: 'shop' }, model);
    expect(await new Shapes().codeFor(model, shape, async (each) => write(each))).toBe(code);
  },
);
