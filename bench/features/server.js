// What a server's clients do again and again. On a server that is warm, none of it need grow with the session.
import assert from 'node:assert/strict';
import { longSession, storedSessions } from '../support/fixtures.js';

const TIMES = 50;
/** Of a turn with one reply. */
const FRAMES_A_TURN = 8;

/** Does it once untimed, and then `TIMES` times. */
function repeated(via, work) {
  return {
    warmUp: work,
    through: {
      async [via](driver, place) {
        for (let count = 1; count < TIMES; count++) await work(driver, place);
        return work(driver, place);
      },
    },
  };
}

const ofLongSession = {
  sizes: [500, 5000],
  unit: 'messages',
  growth: 1,
  prepare: (place) => longSession(place, place.size),
  check: (text, { size }) => assert.ok(text.startsWith(`Answer ${size / 2},`)),
};
const amongMany = {
  sizes: [1000, 10_000],
  unit: 'sessions',
  prepare: (place) => storedSessions(place, place.size),
};

export default [
  {
    ...ofLongSession,
    name: `Read the latest page, ${TIMES} times`,
    ...repeated('rest', async ({ request }, { session }) => {
      const { messages } = await request('GET', `/sessions/${session}/messages`);
      return messages.at(-1).event_data.content;
    }),
  },
  {
    ...ofLongSession,
    name: `Resume after a missed turn, ${TIMES} times`,
    ...repeated('websocket', async ({ act }, { size }) => {
      const after_seq = (size / 2 - 1) * FRAMES_A_TURN;
      return (await act('resume_session', { after_seq }, ({ type }) => type === 'turn_complete')).data
        .content;
    }),
  },
  {
    ...amongMany,
    name: `Search the titles, ${TIMES} times`,
    ...repeated('rest', ({ request }) => request('GET', '/sessions?search=request+777')),
    check: (found) => assert.equal(found.at(-1).preview, 'Request 777'),
  },
];
