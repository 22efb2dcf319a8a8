import assert from 'node:assert/strict';
import { AGENT_INTERFACES, alike } from '../support/interfaces/index.js';
import { preparePi } from '../support/pi.js';

const QUESTION = 'What changed?';
const PARAGRAPH = 'The **lead** model gains a `status` field, and its list view shows it.\n\n';
const TOKEN_LENGTH = 4;

export default [
  {
    name: 'A streamed answer',
    sizes: [1000, 10_000],
    unit: 'tokens',
    async prepare(place) {
      if (place.via === 'pi') place.pi = await preparePi(place);
    },
    model: ({ size }) => [
      { text: `${''.padEnd(size * TOKEN_LENGTH, PARAGRAPH)}\n\nFinale`, chunkSize: TOKEN_LENGTH },
    ],
    through: alike([...AGENT_INTERFACES, 'library'], (driver) => driver.send(QUESTION, { until: 'Finale' })),
    check: ({ text }) => assert.match(text, /Finale/),
    beside: [{ name: 'pi', targets: { headless: 2 }, start: (place) => () => place.pi(QUESTION) }],
  },
];
