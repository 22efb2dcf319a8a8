// Each is run five times, beside five starts of Node itself. None should slow down as sessions pile up.
import assert from 'node:assert/strict';
import { execa } from 'execa';
import { storedSessions } from '../support/fixtures.js';

const RUNS = 5;
/** Reading the arguments may cost one more start of Node; reading the settings and opening the store, three more. */
const [ARGUMENTS_ONLY, WITH_SETTINGS] = [1 / 2, 1 / 5];

async function repeated(work, runs) {
  for (let count = 1; count < runs; count++) await work();
  return work();
}

function quick(command, shows, target, runs = RUNS) {
  const node = {
    name: 'node -e 0',
    targets: { headless: target },
    start: (place) => () =>
      repeated(() => execa(process.execPath, ['-e', '0'], { env: place.env, extendEnv: false }), runs),
    check: ({ exitCode }) => assert.equal(exitCode, 0),
  };
  return {
    name: `armature ${command}${runs > 1 ? `, ${runs} times` : ''}`,
    sizes: [1000, 10_000],
    unit: 'sessions',
    growth: 1,
    prepare: (place) => place.via === 'headless' && storedSessions(place, place.size),
    model: () => [{ calls: [{ name: 'save_word', args: { word: 'ready' } }] }],
    through: { headless: (driver) => repeated(() => driver.command([command]), runs) },
    check: ({ text }) => assert.match(text, shows),
    beside: [node],
  };
}

export default [
  quick('--version', /^\d+\.\d+/, ARGUMENTS_ONLY),
  quick('--help', /Usage: armature/, ARGUMENTS_ONLY),
  quick('sessions', /Request 1000/, WITH_SETTINGS),
  quick('policy', /confirm/, WITH_SETTINGS),
  // It also calls the model and starts Python, for which Node is no floor.
  quick('doctor', /ready to build/, undefined, 1),
];
