import { expect, it } from 'vitest';
import { Session } from '../../src/runtime/session.js';
import { harness, toolThat } from '../support/runtime.js';

it('follows the work of another process, hearing each event once', async () => {
  const { runtime, store } = harness({ solo: () => 'Hello' });
  const heard = [];
  const options = { id: 'chosen', owner: 'ann' };
  const follower = Session.create(runtime, '/x', ({ seq }) => heard.push(seq), options);
  await Session.create(runtime, '/x', undefined, options).send('Hi');
  await Promise.all([follower.refresh(), follower.refresh()]);
  expect(heard).toEqual((await store.read('chosen', 0)).map(({ seq }) => seq));
  expect(follower.state.lastOutcome.text).toBe('Hello');
});

it("keeps a session from anyone who chooses another owner's id", async () => {
  const { runtime } = harness({ solo: () => 'Hello' });
  await Session.create(runtime, '/x', undefined, { id: 'chosen', owner: 'ann' }).send('Hi');
  const heard = [];
  const other = Session.create(runtime, '/x', (event) => heard.push(event), { id: 'chosen', owner: 'bo' });
  await expect(other.send('Hi')).rejects.toThrow('is taken');
  expect(heard).toEqual([]);
  expect((await Session.open(runtime, 'chosen')).owner).toBe('ann');
  expect(() => Session.create(runtime, '/x', undefined, { id: '../up' })).toThrow('session id');
});

it('counts a session as a conversation from its first message to a model', async () => {
  const { session, store } = harness({ solo: () => 'Hello', tools: [toolThat('look', () => 'Seen')] });
  await session.call('/look', { name: 'look', args: {}, consented: true });
  expect(await store.list({ resumable: true, limit: 9 })).toEqual([]);
  await session.send('Hi');
  expect(await store.list({ resumable: true, limit: 9 })).toMatchObject([{ id: session.id }]);
});
