import { appendFileSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { Session } from '../../src/runtime/session.js';
import { armatureIn, CLI } from '../support/cli.js';
import { call, calls, harness, toolThat } from '../support/runtime.js';
import { note, openStore, storeEnv, summaryOf } from '../support/stores.js';
import { tempFolder } from '../support/temp.js';

const PAGE = 4096;
const settingsOf = (type) => ({ type, path: join(tempFolder(), 'store') });
const journalFile = ({ path }, id) => join(path, 'sessions', id, 'events.jsonl');
const open = (settings, id) => Session.open({ store: openStore(settings) }, id);

/** The sessions "early" and "late", of three events each, in a store that is closed. */
async function filled(type) {
  const settings = settingsOf(type);
  const store = openStore(settings);
  for (const id of ['early', 'late']) {
    for (const seq of [1, 2, 3])
      await store.append(id, [note(id, seq, `${id} `.repeat(3000))], summaryOf(id));
  }
  await store.close();
  return settings;
}

describe.each(['sqlite', 'json'])('the %s store', (type) => {
  it('says so when the disk is full, loses nothing, and goes on once there is room', async () => {
    const cwd = tempFolder();
    const settings = settingsOf(type);
    const { run, env, model } = await armatureIn(cwd, ['One', 'Two'], { env: storeEnv(settings) });
    await run(['First']);
    const limited = ['-c', 'ulimit -f 400 && exec "$@"', 'sh', process.execPath, CLI, '--continue', 'Big'];
    const full = await execa('sh', limited, {
      cwd,
      env,
      extendEnv: false,
      reject: false,
      input: 'x '.repeat(300_000),
    });
    expect(full.exitCode).toBe(1);
    expect(full.stderr).toMatch(new RegExp(`${settings.path} failed.*disk has room`));
    expect((await run(['--continue', 'Second'])).stdout).toBe('Two');
    expect(model.requests[1].messages).toHaveLength(3);
  });

  it('leaves no trace of a deleted session, and keeps its files private', async () => {
    const settings = await filled(type);
    const store = openStore(settings);
    await store.putBlob('late', 'key', 'late output');
    await store.delete('late');
    const folder = join(settings.path, '..');
    const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
    expect(files.filter((file) => statSync(file).mode & 0o077)).toEqual([]);
    const contents = files
      .filter((file) => statSync(file).isFile())
      .map((file) => readFileSync(file, 'latin1'));
    expect(contents.filter((text) => /late (late|output)/.test(text))).toHaveLength(0);
    expect(contents.join()).toContain('early early');
  });
});

const SECOND_OF_LATE = "key = 2 + (SELECT base FROM sessions WHERE id = 'late')";

it.each([
  ['a bad row', `UPDATE batches SET events = '[{"ty' WHERE ${SECOND_OF_LATE}`],
  ['a missing row', `DELETE FROM batches WHERE ${SECOND_OF_LATE}`],
  [
    'a row that makes no sense',
    `UPDATE batches SET events = '[{"type":"tool_finished","seq":2}]' WHERE ${SECOND_OF_LATE}`,
  ],
])('names %s in SQLite, and opens the other sessions', async (_, damage) => {
  const settings = await filled('sqlite');
  new Database(settings.path).exec(damage).close();
  await expect(open(settings, 'late')).rejects.toThrow('Session late is damaged at event 2');
  expect((await open(settings, 'early')).id).toBe('early');
  await openStore(settings).delete('late');
});

it.each([
  ['a damaged page', (bytes) => bytes.fill(0xff, bytes.length - 2 * PAGE, bytes.length - PAGE)],
  ['a lost end', (bytes) => bytes.subarray(0, -2 * PAGE - 100)],
])('saves the whole sessions of a SQLite file with %s', async (_, damage) => {
  const settings = await filled('sqlite');
  writeFileSync(settings.path, damage(readFileSync(settings.path)));
  const { run } = await armatureIn(tempFolder(), undefined, { env: storeEnv(settings) });
  const { stdout, stderr, exitCode } = await run(['sessions', 'export', '--all']);
  expect(JSON.parse(stdout.split('\n')[0])).toMatchObject({ id: 'early', events: 3 });
  expect(stderr).toMatch(/Left out late: .*damaged/);
  expect(exitCode).toBe(1);
});

it('passes over a JSON line that was cut off, and writes in its place', async () => {
  const settings = await filled('json');
  appendFileSync(journalFile(settings, 'late'), '{"seq":4,"events":[{"type":"warning","text":"whole"},{"ty');
  const store = openStore(settings);
  expect(await store.read('late', 3)).toEqual([]);
  await store.append('late', [note('late', 4)]);
  expect(await store.read('late', 3)).toEqual([note('late', 4)]);
});

it.each([
  ['a bad line', (file) => writeFileSync(file, readFileSync(file, 'utf8').replace('{"seq":2', '{"s'))],
  ['a lost end', (file) => truncateSync(file, statSync(file).size >> 1)],
])('names %s in a JSON journal, and opens the other sessions', async (_, damage) => {
  const settings = await filled('json');
  damage(journalFile(settings, 'late'));
  await expect(open(settings, 'late')).rejects.toThrow('Session late is damaged at event 2');
  expect((await open(settings, 'early')).id).toBe('early');
});

it('lists a JSON session whose summary is damaged, and refuses a newer folder', async () => {
  const settings = await filled('json');
  writeFileSync(join(settings.path, 'sessions/late/summary.json'), '{');
  expect(await openStore(settings).list({ limit: 9 })).toMatchObject([
    { id: 'early' },
    { title: '(damaged)' },
  ]);
  writeFileSync(join(settings.path, 'format.json'), '{"version":99}');
  await expect(openStore(settings).list({ limit: 9 })).rejects.toThrow('newer Armature');
});

it('asks again, and does not report a failure, when the long output of an effect could not be stored', async () => {
  const tools = [toolThat('effect', () => 'x'.repeat(50_000), { risk: 'write' })];
  const { session, store } = harness({ solo: [calls(call('effect')), 'Done'], tools, mode: 'yolo' });
  const { putBlob } = store;
  store.putBlob = () => Promise.reject(new Error('disk full'));
  await expect(session.send('go')).rejects.toThrow('disk full');
  store.putBlob = putBlob;
  expect(await session.resume()).toMatchObject({ approvals: [{ repeat: true }] });
});
