// A store of many sessions. What concerns a few of them must cost the same however many there are.
import assert from 'node:assert/strict';
import { storedSessions } from '../support/fixtures.js';
import { alike } from '../support/interfaces/index.js';

const LISTED = 30;
const AUDITED = 100;
const amongMany = {
  sizes: [1000, 10_000],
  unit: 'sessions',
  growth: 1,
  async prepare(place) {
    place.ids = await storedSessions(place, place.size);
  },
};
const newest = ({ size }) => `Request ${size}`;

export default [
  {
    ...amongMany,
    name: 'Start and answer',
    timesStart: true,
    model: () => ['Finale'],
    through: alike(['chat', 'headless', 'rest'], (driver) => driver.send('Hello', { until: 'Finale' })),
    check: ({ text }) => assert.match(text, /Finale/),
  },
  {
    ...amongMany,
    name: 'Continue the latest',
    model: () => ['Finale'],
    through: { headless: ({ command }) => command(['--continue', 'And now?']) },
    check: (_, place) => assert.ok(place.model.requests[0].messages[0].text.endsWith(newest(place))),
  },
  {
    ...amongMany,
    name: 'List the newest',
    through: {
      chat: async ({ command }, place) => (await command('/resume', newest(place))).text,
      headless: async ({ command }) => (await command(['sessions', '-n', `${LISTED}`])).text,
      rest: async ({ request }) => (await request('GET', `/sessions?limit=${LISTED}`))[0].preview,
      library: ({ evaluate }) =>
        evaluate(async ({ runner }, limit) => (await runner.list({ limit }))[0].title, LISTED),
    },
    check: (text, place) => assert.ok(text.includes(newest(place))),
  },
  {
    ...amongMany,
    name: 'Audit the latest decisions',
    through: { headless: ({ command }) => command(['audit']) },
    check({ text }, { ids }) {
      assert.equal(text.split('\n').length, AUDITED);
      assert.ok(text.includes(ids.at(-1)));
    },
  },
  {
    ...amongMany,
    name: 'Delete the oldest',
    through: {
      headless: ({ command }, { ids }) => command(['sessions', 'delete', ids[0]]),
      rest: ({ request }, { ids }) => request('DELETE', `/sessions/${ids[0]}`),
      library: ({ evaluate }, { ids }) => evaluate(({ runner }, id) => runner.delete(id), ids[0]),
    },
    check: (_, { run, ids }) => assert.rejects(run(['sessions', 'export', ids[0]]), /There is no session/),
  },
];
