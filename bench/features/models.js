import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from '../support/cleanup.js';
import { generatedProject } from '../support/fixtures.js';
import { modelName } from '../support/shop.js';
import { loadSources } from '../support/sources.js';

const { SERVED_PROVIDERS, startModelServer } = await loadSources(['test/support/model-server/index']);

const TOKEN_LENGTH = 4;

/** Every adapter reads the same reply, so their rows can be set side by side. */
const streamedBy = (provider) => ({
  name: `A reply from ${provider}`,
  sizes: [2000, 20_000],
  unit: 'tokens',
  async prepare(place) {
    const text = `${''.padEnd(place.size * TOKEN_LENGTH, 'One more line.\n\n')} Finale`;
    const server = await startModelServer(provider, [{ text, chunkSize: TOKEN_LENGTH }]);
    onTestFinished(() => server.close());
    place.settings.models = server.settings.models;
  },
  through: { headless: (driver) => driver.send('What changed?') },
  check: ({ text }, { size }) => assert.ok(text.includes('Finale') && text.length > size * 3),
});

const SUBJECT = modelName(1);
const sketch = {
  module: 'shop',
  models: [{ name: SUBJECT, fields: { extra: { type: 'integer' }, unasked: { type: 'date' } } }],
  start: false,
};

export default [
  ...SERVED_PROVIDERS.map(streamedBy),
  {
    name: "A small model's field, held to the request",
    sizes: [40, 400],
    unit: 'models',
    // Work on one model should hardly notice the others.
    growth: 2,
    prepare(place) {
      place.settings.models = { default: { ...place.settings.models.default, small: true } };
      return generatedProject(place, place.size);
    },
    model: () => [
      { calls: [{ name: 'plan', args: { agent: 'solidx_agent' } }] },
      { calls: [{ name: 'solid_apply', args: sketch }] },
    ],
    through: { headless: (driver) => driver.command(['--yes', `add an extra to ${SUBJECT}`]) },
    check(_, { folder }) {
      const metadata = readFileSync(join(folder, 'solid-api/src/shop/metadata/shop-metadata.json'), 'utf8');
      assert.deepEqual([metadata.includes('"extra"'), metadata.includes('"unasked"')], [true, false]);
    },
  },
];
