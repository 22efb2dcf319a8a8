// One long session. In each of its turns a specialist has read two results.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sqliteStore } from 'armature';
import { longSession, madeOnce } from '../support/fixtures.js';
import { AGENT_INTERFACES, alike } from '../support/interfaces/index.js';

const RESULTS = 2;
const ofLongSession = {
  sizes: [500, 5000],
  unit: 'messages',
  prepare: (place) => longSession(place, place.size, { results: RESULTS, resultSize: 500 }),
};
const lastAnswer = ({ size }) => `Answer ${size / 2},`;
const hasLastAnswer = (text, place) => assert.ok(text.includes(lastAnswer(place)));
const printed = (args) => async (headless, place) => (await headless.command(args(place))).text;

export default [
  {
    ...ofLongSession,
    name: 'Start, resume and answer',
    timesStart: true,
    // Reading a history must cost less than starting the program does.
    growth: 2,
    model: () => () => 'Finale',
    through: alike([...AGENT_INTERFACES, 'library'], (driver) =>
      driver.send('And now?', { until: 'Finale' }),
    ),
    check({ text }, place) {
      assert.match(text, /Finale/);
      hasLastAnswer(JSON.stringify(place.model.requests.at(-1).messages), place);
    },
  },
  {
    ...ofLongSession,
    name: 'Read a whole history',
    through: {
      async websocket({ act }, { size }) {
        const isLast = ({ type, data }) => type === 'turn_complete' && data.turn_count === size / 2;
        return (await act('resume_session', { after_seq: 0 }, isLast)).data.content;
      },
      rest: async ({ request }, { session }) =>
        (await request('GET', `/sessions/${session}`)).events.at(-1).data.content,
      library: ({ evaluate }, { session }) =>
        evaluate(async ({ runner }, id) => (await runner.history(id)).at(-1).outcome.text, session),
    },
    check: hasLastAnswer,
  },
  {
    ...ofLongSession,
    name: 'Export a session',
    through: {
      async chat({ command }, { folder, untimed }) {
        await command('/export notes.md', /Wrote .*notes\.md/);
        return untimed(() => readFileSync(join(folder, 'notes.md'), 'utf8'));
      },
      headless: printed(({ session }) => ['sessions', 'export', session]),
      library: ({ evaluate }, { session }) =>
        evaluate(async ({ runner }, id) => (await runner.export(id)).slice(-1000), session),
    },
    check: hasLastAnswer,
  },
  {
    ...ofLongSession,
    name: 'Import a session',
    prepare: (place) =>
      madeOnce(`export-${place.size}`, place.folder, async () => {
        await ofLongSession.prepare(place);
        await place.run(['sessions', 'export', place.session, '-o', 'export.jsonl']);
        rmSync(join(place.home, 'sessions.db'));
      }),
    through: {
      headless: async ({ command }) =>
        JSON.parse((await command(['sessions', 'import', 'export.jsonl', '--json'])).text).id,
      library: ({ evaluate }) =>
        evaluate(
          async ({ runner, require }) =>
            (await runner.import(require('node:fs').readFileSync('export.jsonl', 'utf8')))[0],
        ),
    },
    check: isWholeCopy,
  },
  {
    ...ofLongSession,
    name: 'Fork a session',
    through: {
      async chat({ command }, { run, untimed }) {
        await command('/fork', 'Forked from session');
        return untimed(async () => JSON.parse((await run(['sessions', '--json'])).stdout)[0].id);
      },
      headless: printed(({ session }) => ['sessions', 'fork', session]),
      library: ({ evaluate }, { session }) => evaluate(({ runner }, id) => runner.fork(id), session),
    },
    check(id, place) {
      assert.notEqual(id, place.session);
      return isWholeCopy(id, place);
    },
  },
  {
    ...ofLongSession,
    name: 'Audit a session',
    through: { headless: printed(({ session }) => ['audit', session]) },
    check: (text, { size }) => assert.equal(text.split('\n').length, (size / 2) * RESULTS),
  },
];

async function isWholeCopy(id, place) {
  const store = sqliteStore(join(place.home, 'sessions.db'));
  const events = await store.read(id, 0).finally(store.close);
  assert.equal(events.filter(({ type }) => type === 'turn_finished').length, place.size / 2);
}
