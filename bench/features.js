// Times each feature through each interface that offers it, on a usual input and on one ten times larger. Linux only.
//
//   node bench/run.js features/answer [--only 'streamed.*rest'] [--runs 3] [--profile FOLDER]
//
// A file in features/ exports a list of scenarios; features/answer.js is an example. Each measurement has a new
// `place` (support/place.js), which is the last argument of all these functions:
//
//   name, sizes, unit   what the row says: 'A streamed answer', [1000, 10_000], 'tokens'
//   prepare(place)      optional and untimed: fixtures (support/fixtures.js), `place.settings`, `place.session`
//   model(place)        optional: the model's script, a list or a function, as in test/support/model-server/
//   through             by interface, the work that is timed: (driver, place) => result. See support/interfaces/
//   warmUp              optional and untimed, like one of `through`, and just before it
//   timesStart          times the driver's start too. A headless command always pays for its own
//   check(result, place)  throws unless the work was done
//   growth              the most that the large input may cost, as a multiple: that of the sizes unless given
//   beside              floors and peers: [{ name, targets: { INTERFACE: least ratio }, start(place) }], where `start`
//                       is untimed and gives the function to time. Its result goes to its own `check`, or the scenario's
import { resolve } from 'node:path';
import { mapValues } from 'lodash-es';
import { cleanUp } from './support/cleanup.js';
import { matrixOf, rowsOf } from './support/feature-report.js';
import { INTERFACES } from './support/interfaces/index.js';
import { Meter } from './support/meter.js';
import { newPlace } from './support/place.js';
import { median } from './support/statistics.js';

export async function run({ files, scratch, only = '', runs = 1, profile }) {
  const wanted = new RegExp(only, 'i');
  const options = { scratch, runs, profile: profile && resolve(profile) };
  const results = [];
  const failures = [];
  for (const file of files) {
    for (const scenario of (await import(`./${file}.js`)).default) {
      const ways = waysOf(scenario).filter(({ name }) => wanted.test(`${scenario.name} ${name}`));
      if (ways.length === 0) continue;
      console.error(`${scenario.name}…`);
      const figures = {};
      for (const way of ways) {
        try {
          figures[way.name] = await bySize(scenario, way, options);
        } catch (error) {
          // One failure must not cost the figures of a long run.
          console.error(`${scenario.name}, ${way.name}:`, error);
          failures.push({ name: `${scenario.name}, ${way.name}: FAILED`, unit: '', ratio: 0, target: 1 });
        }
      }
      results.push({ scenario, figures });
    }
  }
  console.log(`\nWall ms / CPU ms / peak MiB\n\n${matrixOf(results)}`);
  return [...results.flatMap(rowsOf), ...failures];
}

/** The median of each figure, for each size. */
async function bySize(scenario, way, { runs, ...options }) {
  const figures = [];
  for (const size of scenario.sizes) {
    const samples = [];
    while (samples.length < runs)
      samples.push(await measure(scenario, way, { ...options, size, via: way.name }));
    figures.push(mapValues(samples[0], (_, key) => median(samples.map((sample) => sample[key]))));
  }
  return figures;
}

/** The interfaces, in the shape of the floors and peers, and then those. */
function waysOf({ through, warmUp, timesStart, beside = [] }) {
  const ours = Object.entries(through).map(([name, work]) => ({
    name,
    async start(place) {
      const open = () => INTERFACES[name].start(place);
      if (timesStart) return async () => work(await open(), place);
      const driver = await open();
      await warmUp?.(driver, place);
      return () => work(driver, place);
    },
  }));
  return [...ours, ...beside];
}

async function measure(scenario, { start, check = scenario.check }, options) {
  try {
    const place = await newPlace(scenario, options);
    const meter = new Meter();
    place.untimed = meter.untimed;
    const { result, ...figures } = await meter.measure(await start(place));
    if (place.model.refusals.length > 0) throw new Error(place.model.refusals.join('\n'));
    await check(result, place);
    return figures;
  } finally {
    await cleanUp();
  }
}
