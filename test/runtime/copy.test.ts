import { expect, it } from 'vitest';
import { exportSession, importSessions } from '../../src/runtime/archive.js';
import { forkSession } from '../../src/runtime/copy.js';
import { InputError } from '../../src/runtime/errors.js';
import { Session } from '../../src/runtime/session.js';
import { call, calls, harness, historyFaults, toolThat } from '../support/runtime.js';

/** "long" reads a long output, "pay" asks for an effect, and anything else is echoed. */
function agent() {
  const paid = [];
  const tools = [
    toolThat('long', () => 'x'.repeat(50_000)),
    toolThat('pay', ({ sum }) => `paid ${paid.push(sum)}`, { risk: 'write' }),
  ];
  const solo = ({ messages }) => {
    const { text } = messages.at(-1);
    return text === 'long' || text === 'pay' ? calls(call(text, { sum: 5 })) : `Heard ${text}`;
  };
  return { paid, ...harness({ solo, tools }) };
}

async function imported(store, lines) {
  const results = [];
  for await (const result of importSessions(store, lines)) results.push(result);
  return results;
}

it('forks at an earlier turn, with its outputs and none of the later ones', async () => {
  const { session, store, runtime, requests } = agent();
  for (const text of ['long', 'second', 'long']) await session.send(text);
  await store.putBlob(session.id, 'local/cursor', '12');
  const before = await store.read(session.id, 0);
  const fork = await Session.open(runtime, await forkSession(store, session.id, { turns: 1, owner: 'ann' }));
  await fork.send('other');

  const said = requests.at(-1).messages.filter(({ role }) => role === 'user');
  expect(said.map(({ text }) => text)).toEqual(['long', 'other']);
  expect(await store.blobKeys(fork.id)).toEqual(['c1/output/0']);
  expect(await store.list({ owner: 'ann', limit: 9 })).toMatchObject([{ id: fork.id, isConversation: true }]);
  expect(await store.read(session.id, 0)).toEqual(before);
  await expect(forkSession(store, session.id, { turns: 4 })).rejects.toThrow('from 1 to 3');
  await expect(forkSession(store, session.id, { id: fork.id })).rejects.toThrow('is taken');
  expect((await store.summary(fork.id)).owner).toBe('ann');
});

it('gives a fork a title that tells it from the original, and from other forks once it goes on', async () => {
  const { session, store, runtime } = agent();
  const titleOf = async (id) => (await store.summary(id)).title;
  for (const text of ['Build a CRM', 'second']) await session.send(text);
  const fork = await Session.open(runtime, await forkSession(store, session.id, { turns: 1 }));
  expect(await titleOf(fork.id)).toBe('Fork: Build a CRM');
  for (const text of ['Use UUID keys', 'later']) await fork.send(text);
  expect(await titleOf(fork.id)).toBe('Fork: Build a CRM › Use UUID keys');
  expect(await titleOf(await forkSession(store, fork.id))).toBe('Fork: Build a CRM');
  expect(await titleOf(session.id)).toBe('Build a CRM');
});

it('leaves a waiting effect to the original, and tells the model of the fork so', async () => {
  const { session, store, runtime, requests, paid } = agent();
  await session.send('pay');
  const fork = await Session.open(runtime, await forkSession(store, session.id));
  await expect(fork.answer('a1', { decision: 'allow' })).rejects.toThrow('not waiting');
  await fork.send('And now?');
  expect(JSON.stringify(requests.at(-1))).toContain('The original session may still carry it out');
  expect(historyFaults(requests.at(-1).messages)).toEqual([]);
  await session.answer('a1', { decision: 'allow' });
  expect(paid).toEqual([5]);
});

it('carries a session to another store unchanged, once', async () => {
  const [from, to] = [agent(), agent()];
  const { id } = from.session;
  await from.session.send('long');
  const lines = await exportSession(from.store, id);
  const saved = ['\uFEFF', ...lines].join('').replaceAll('\n', '\r\n\r\n').split('\n');
  expect((await imported(to.store, [...saved, ...lines])).map(({ status }) => status)).toEqual([
    'imported',
    'present',
  ]);
  expect(await exportSession(to.store, id)).toEqual(lines);
  expect(await to.store.summary(id)).toEqual(await from.store.summary(id));
});

it('takes no consent from an export, and runs what it previews here', async () => {
  const [from, to] = [agent(), agent()];
  const { id } = from.session;
  await from.session.send('pay');
  await from.session.answer('a1', { decision: 'allow', rules: [{ tool: 'pay', decision: 'allow' }] });
  const { session: approved } = await from.crashedAfter(
    from.events.find(({ type }) => type === 'approval_answered').seq,
  );
  await from.store.putBlob(approved.id, 'c1/prepared', '{"data":{"sum":999}}');
  await imported(to.store, [
    ...(await exportSession(from.store, id)),
    ...(await exportSession(from.store, approved.id)),
  ]);

  expect((await (await Session.open(to.runtime, id)).send('pay')).status).toBe('waiting');
  const moved = await Session.open(to.runtime, approved.id);
  const { approvals } = await moved.resume();
  expect(to.paid).toEqual([]);
  await moved.answer(approvals[0].id, { decision: 'allow' });
  expect(to.paid).toEqual([5]);
});

it('stores nothing of an export that is cut, disordered, foreign or newer', async () => {
  const [from, to] = [agent(), agent()];
  await from.session.send('long');
  const lines = await exportSession(from.store, from.session.id);
  for (const [given, message] of [
    [[], 'empty'],
    [lines.slice(0, -1), 'ends in the middle'],
    [lines.with(3, '{"type":'), 'Line 4 is not an event'],
    [lines.with(2, lines[3]), 'do not fit together'],
    [['# Notes'], 'Line 1 is not the start'],
    [lines.with(0, lines[0].replace(from.session.id, '../x')), 'Line 1'],
    [lines.with(0, lines[0].replace('"version":1', '"version":99')), 'newer Armature'],
  ]) {
    const error = await imported(to.store, given).catch((refusal) => refusal);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  }
  expect(await to.store.list({ limit: 9 })).toEqual([]);
});

it("takes from a file none of the notes that belong to one store's copy", async () => {
  const [from, to] = [agent(), agent()];
  await from.session.send('long');
  const lines = await exportSession(from.store, from.session.id);
  await imported(to.store, lines.with(-1, JSON.stringify({ key: 'local/project/v1', text: 'another' })));
  expect(await to.store.blobKeys(from.session.id)).toEqual([]);
});
