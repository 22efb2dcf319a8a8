import { expect, it } from 'vitest';
import {
  call,
  calls,
  harness,
  historyFaults,
  plan,
  taskOf,
  toolThat,
  untilAborted,
} from '../support/runtime.js';

/** Two specialists side by side and a third after them, each making two calls under one provider id. */
function busyTeam(mode) {
  const effects = [];
  const tools = [toolThat('effect', ({ name }) => `did ${effects.push(name) && name}`, { risk: 'write' })];
  const planner = ({ messages }) =>
    messages.at(-1).text === 'go' ? plan(['a', 'a'], ['b', 'b'], ['c', 'c', ['a', 'b']]) : 'Ready.';
  const worker = (request) =>
    request.messages.length > 1
      ? `${taskOf(request)} is done`
      : calls(
          ...[1, 2].map((n) => ({ ...call('effect', { name: taskOf(request) + n }), providerId: 'call_0' })),
        );
  return { effects, ...harness({ planner, worker, tools, mode }) };
}

async function allowAll(session, first, asked = []) {
  let result = await first;
  while (result.status === 'waiting') {
    asked.push(result.approvals[0]);
    result = await session.answer(result.approvals[0].id, { decision: 'allow' });
  }
  return result;
}

it('leaves exactly one result per call after an interrupt at any event', async () => {
  const whole = busyTeam('yolo');
  await whole.session.send('go');
  for (let stopAt = 1; stopAt < whole.events.length; stopAt++) {
    const { session, events, requests, eventsOf } = busyTeam('yolo');
    let cancelling;
    session.subscribe(() => {
      if (events.length === stopAt) cancelling = session.cancel();
    });
    await session.send('go');
    await cancelling;
    expect(eventsOf('tool_finished')).toHaveLength(session.state.counts.calls);
    expect((await session.send('hello')).text).toBe('Ready.');
    expect(requests.flatMap(({ messages }) => historyFaults(messages))).toEqual([]);
  }
});

it.each(['yolo', 'confirm'])('reaches the same end after a kill at any event, in mode %s', async (mode) => {
  const { session, effects, requests, store, crashedAfter } = busyTeam(mode);
  const end = await allowAll(session, session.send('go'));
  const all = effects.toSorted();
  const { length } = await store.read(session.id, 0);

  for (let count = 2; count < length; count++) {
    const { session: revived, stored } = await crashedAfter(count);
    const callsOf = (type) => stored.filter((event) => event.type === type && event.tool === 'effect');
    const finished = callsOf('tool_finished');
    const unknown = callsOf('tool_started').filter(
      ({ callId }) => !finished.some((done) => done.callId === callId),
    );
    effects.splice(0, effects.length, ...finished.map(({ text }) => text.replace('did ', '')));
    const asked = [];

    expect(await allowAll(revived, revived.resume(), asked)).toEqual(end);
    expect(effects.toSorted()).toEqual(all);
    expect(
      asked
        .filter(({ repeat }) => repeat)
        .map(({ callId }) => callId)
        .sort(),
    ).toEqual(unknown.map(({ callId }) => callId).sort());
  }
  expect(requests.flatMap(({ messages }) => historyFaults(messages))).toEqual([]);
});

it('takes a new message after a kill at any event', async () => {
  const { session, requests, store, crashedAfter } = busyTeam('confirm');
  await allowAll(session, session.send('go'));
  const { length } = await store.read(session.id, 0);
  for (let count = 2; count < length; count++) {
    const { session: revived } = await crashedAfter(count);
    expect((await revived.send('hello')).text).toBe('Ready.');
    expect(historyFaults(requests.at(-1).messages)).toEqual([]);
  }
});

it('keeps interrupted text for the transcript and out of the context', async () => {
  const streaming = (_, { onText, signal }) => {
    onText('Once upon');
    return untilAborted(signal);
  };
  const { session, requests, eventsOf } = harness({ solo: [streaming, 'Ready.'] });
  session.subscribe(({ type }) => type === 'text_delta' && session.cancel());
  expect((await session.send('A story')).status).toBe('cancelled');
  await session.send('hello');
  expect(eventsOf('reply_interrupted')).toMatchObject([{ text: 'Once upon' }]);
  expect(JSON.stringify(requests[1])).not.toContain('Once upon');
});

it('withdraws waiting requests when interrupted', async () => {
  const { session, effects } = busyTeam('confirm');
  await session.send('go');
  await session.cancel();
  expect(session.approvals).toEqual([]);
  expect(session.state.lastOutcome.status).toBe('cancelled');
  expect(effects).toEqual([]);
});

it('acts on nothing that it could not store, and recovers with the store', async () => {
  const { session, store, effects } = busyTeam('yolo');
  const { append } = store;
  store.append = (id, events, summary) =>
    events.some(({ tool }) => tool === 'effect')
      ? Promise.reject(new Error('disk full'))
      : append(id, events, summary);
  await expect(session.send('go')).rejects.toThrow('disk full');
  expect(effects).toEqual([]);

  store.append = append;
  expect((await session.resume()).text).toBe('c is done');
  expect(effects).toHaveLength(6);
});

it('says that the outcome is unknown when a call that was cut short cannot be previewed again', async () => {
  const edits = [];
  const prepare = () => {
    if (edits.length > 0) throw new Error('The old text is not in the file.');
    return { preview: { title: 'edit', risk: 'write' }, data: {} };
  };
  const tools = [toolThat('edit', () => `${edits.push('made')}`, { prepare })];
  const solo = ({ messages }) => messages.at(-1).results?.[0].text ?? calls(call('edit'));
  const { session, eventsOf, crashedAfter } = harness({ solo, tools, mode: 'yolo' });
  await session.send('go');
  const { session: revived } = await crashedAfter(eventsOf('tool_started')[0].seq);
  expect((await revived.resume()).text).toMatch(/may already have had its effect.*old text/s);
});

it('tells the planner which steps of an interrupted plan were done', async () => {
  const { session, requests } = busyTeam('yolo');
  session.subscribe(({ type, stepId }) => type === 'step_started' && stepId === 'c' && session.cancel());
  await session.send('go');
  await session.send('continue');
  const { text } = requests.at(-1).messages[2].results[0];
  expect(text).toMatch(/"a" \(worker\): done.*"b" \(worker\): done.*"c" \(worker\): cancelled/s);
});

it('tells the planner what the user objected to, and which effect was cut short', async () => {
  const tools = [toolThat('build', (_, { signal }) => untilAborted(signal), { risk: 'write' })];
  const { session, requests } = harness({
    planner: [plan(['a', 'build']), 'Going on.'],
    worker: [calls(call('build')), calls(call('build'))],
    tools,
  });
  await session.send('go');
  await session.answer('a1', { decision: 'reject', reason: 'Add a serial number' });
  session.subscribe(({ type, tool }) => type === 'tool_started' && tool === 'build' && session.cancel());
  await session.answer('a2', { decision: 'allow' });
  await session.send('continue');
  expect(requests.at(-1).messages[2].results[0].text).toMatch(
    /saying: Add a serial number\nCut short.*: build/,
  );
});
