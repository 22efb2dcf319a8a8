import { expect, it } from 'vitest';
import { parseModule } from '../../../src/solidx/metadata/catalog.js';
import { outlineFor } from '../../../src/solidx/sketch/outline.js';

function moduleOf(name, ...names) {
  const models = names.map((singularName) => ({ singularName, pluralName: `${singularName}s` }));
  return parseModule(name, JSON.stringify({ moduleMetadata: { name, models } }));
}
const catalog = {
  core: moduleOf('core', 'user'),
  modules: [moduleOf('zoo', 'keeper', 'animal'), moduleOf('shop', 'item')],
};

it.each([
  ['give keepers a phone', 'zoo (keeper), shop'],
  ['add a new Night Shift model, with its keeper', 'zoo (nightShift, keeper), shop'],
  ['In shop, a model called "Sale" with an item', 'zoo, shop (sale, item)'],
  ['We log meals. Each meal has an animal and a weight.', 'zoo (meal, animal), shop'],
  ['link each animal to a keeper', 'zoo (animal, keeper), shop'],
  ['add a price to model Item', 'zoo, shop (item)'],
  ['a keeper has a phone', 'zoo (keeper), shop'],
  ['a keepre has a phone', 'zoo (keeper), shop'],
  ['Give animals a status. A status has three values.', 'zoo (animal), shop'],
  ['a billing module, with an Invoice model for each item', 'zoo, shop (item)'],
])('the outline for "%s" is %s', (request, outline) => {
  expect(outlineFor(request, catalog)).toBe(outline);
});
