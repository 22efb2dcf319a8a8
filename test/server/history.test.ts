import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { App } from '../../src/app/app.js';
import { exportSession, importSessions } from '../../src/runtime/archive.js';
import { History } from '../../src/server/sessions/history.js';
import { LocalRunner } from '../../src/server/sessions/local-runner.js';
import { storeLongSession } from '../support/long-session.js';
import { tempFolder } from '../support/temp.js';

async function longSession() {
  const home = tempFolder();
  const id = await storeLongSession(home, home, { turns: 60, results: 7, resultSize: 10 });
  const app = new App({ cwd: home, env: { ARMATURE_HOME: home } });
  onTestFinished(() => app.close());
  const read = vi.spyOn(app.store, 'read');
  const eventsRead = async (work) => {
    read.mockClear();
    await work();
    return read.mock.settledResults.flatMap(({ value }) => value).length;
  };
  return { app, id, eventsRead, length: (await app.store.read(id, 0)).length };
}

test('the frames after any number are those of a reading from the start, and little else is read', async () => {
  const { app, id, eventsRead, length } = await longSession();
  const history = new History(app.store);
  const all = await history.frames(id, 0);
  await fc.assert(
    fc.asyncProperty(fc.nat(all.length + 5), async (after) => {
      expect(JSON.stringify(await history.frames(id, after))).toBe(JSON.stringify(all.slice(after)));
    }),
    { seed: 3, numRuns: 25 },
  );
  expect(await eventsRead(() => history.frames(id, all.length - 50))).toBeLessThan(length / 3);
});

test('a first reading of the whole history serves the questions that follow', async () => {
  const { app, id, eventsRead, length } = await longSession();
  const history = new History(app.store);
  const { frame } = (await history.frames(id, 0)).at(-1);
  expect(await eventsRead(() => history.frames(id, frame.seq - 50))).toBeLessThan(length / 3);
  expect((await history.narrator(id)).lastFrame).toBe(frame.seq);
});

test('a session that was just let go is not read again, unless it was erased', async () => {
  const { app, id, eventsRead, length } = await longSession();
  const runner = new LocalRunner(app);
  onTestFinished(() => runner.close(0));
  const visit = () => runner.run({ id }, { type: 'continue' }).then(() => new Promise(setImmediate));
  expect([await eventsRead(visit), await eventsRead(visit)]).toEqual([length, 0]);
  await app.store.append(id, [{ type: 'warning', text: 'Elsewhere', sessionId: id, seq: length + 1, at: 1 }]);
  expect(await eventsRead(visit)).toBe(1);
  await runner.forget(id);
  expect(await eventsRead(visit)).toBe(length + 1);
});

test('a session that was let go is read afresh if it has been deleted and imported meanwhile', async () => {
  const { app, id } = await longSession();
  const runner = new LocalRunner(app);
  onTestFinished(() => runner.close(0));
  const opened = vi.spyOn(app, 'newSession');
  const visit = () => runner.run({ id }, { type: 'continue' }).then(() => new Promise(setImmediate));
  await visit();
  const lines = await exportSession(app.store, id);
  await app.store.delete(id);
  await importSessions(
    app.store,
    lines.map((line) => line.replace('Question 1"', 'Another"')),
  ).next();
  await visit();
  expect(opened.mock.results.at(-1).value.state.title).toBe('Another');
});
