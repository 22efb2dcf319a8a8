import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { RESULT_LIMIT } from '../../src/runtime/long-output.js';
import { ModelError } from '../../src/runtime/model.js';
import { call, calls, harness, historyFaults, lastResults, toolThat } from '../support/runtime.js';

describe('tool calls', () => {
  it('turns a throw, bad arguments and an unknown tool into failed results', async () => {
    const boom = toolThat('boom', () => {
      throw new Error('disk on fire');
    });
    const typed = toolThat('typed', () => 'ran', { schema: z.object({ count: z.number() }) });
    const replies = [
      calls(call('boom'), call('typed', { count: 'x' }), call('typed', '{"cou'), call('nope')),
      'Sorry.',
    ];
    const { session, requests } = harness({ solo: replies, tools: [boom, typed] });

    expect(await session.send('go')).toEqual({ status: 'done', text: 'Sorry.' });
    expect(lastResults(requests[1])).toMatchObject([
      { isError: true, text: 'disk on fire' },
      { isError: true, text: expect.stringMatching(/expected number[\s\S]*count/) },
      { isError: true, text: expect.stringContaining('not a JSON object') },
      { isError: true, text: expect.stringContaining('Yours are: boom, typed') },
    ]);
  });

  it('reads null as an argument left out, unless the tool takes null', async () => {
    const schema = z.object({ page: z.number().optional(), note: z.string().nullish() });
    const echo = toolThat('echo', (args) => JSON.stringify(args), { schema });
    const solo = [calls(call('echo', { page: null }), call('echo', { note: null })), 'ok'];
    const { session, requests } = harness({ solo, tools: [echo] });
    await session.send('go');
    expect(lastResults(requests[1]).map(({ text }) => text)).toEqual(['{}', '{"note":null}']);
  });

  it('records a start before its effect', async () => {
    const look = toolThat('look', async () => (await store.read(session.id, 0)).at(-1).type);
    const { session, store, requests } = harness({ solo: [calls(call('look')), 'ok'], tools: [look] });
    await session.send('go');
    expect(lastResults(requests[1])[0].text).toBe('tool_started');
  });

  it('runs calls in order, but concurrent tools side by side', async () => {
    const log = [];
    const work = async ({ id }) => {
      log.push(`+${id}`);
      await new Promise((done) => setTimeout(done, 20));
      log.push(`-${id}`);
      return 'ok';
    };
    const tools = [toolThat('serial', work), toolThat('beside', work, { concurrent: true })];
    const pair = (name) => calls(call(name, { id: 1 }), call(name, { id: 2 }));
    await harness({ solo: [pair('serial'), pair('beside'), 'ok'], tools }).session.send('go');
    expect(log.join(' ')).toBe('+1 -1 +2 -2 +1 +2 -1 -2');
  });

  it('cuts a huge result before it is history, and serves all of it in pieces', async () => {
    const huge = Array.from({ length: 100_000 }, (_, index) => `<${index}>`).join('');
    const pieces = Math.ceil(huge.length / 15_000);
    const readAll = calls(
      ...Array.from({ length: pieces + 1 }, (_, n) => call('read_output', { id: 'c1', piece: n + 1 })),
    );
    const { session, requests } = harness({
      solo: [calls(call('dump')), readAll, 'ok'],
      tools: [toolThat('dump', () => huge)],
    });
    await session.send('go');

    const [{ text }] = lastResults(requests[1]);
    expect(text.length).toBeLessThanOrEqual(RESULT_LIMIT);
    expect(text).toMatch(new RegExp(`^<0>.*Output cut.*id "c1", in pieces 1 to ${pieces}.*<99999>$`, 's'));
    const read = lastResults(requests[2]);
    expect(read.pop()).toMatchObject({ isError: true });
    expect(read.map((result) => result.text).join('')).toBe(huge);
  });
});

describe('repetition', () => {
  it('warns at the third identical call and ends the run at the fifth', async () => {
    let flip = false;
    const solo = () => {
      flip = !flip;
      return calls(call('same', flip ? { a: 1, b: 2 } : { b: 2, a: 1 }));
    };
    const { session, eventsOf } = harness({ solo, tools: [toolThat('same', () => 'nothing new')] });
    expect(await session.send('go')).toMatchObject({
      status: 'limit',
      text: expect.stringContaining('5 times'),
    });
    expect(eventsOf('tool_finished').map(({ text }) => text.includes('Warning'))).toEqual([
      false,
      false,
      true,
      true,
      true,
    ]);
  });

  it.each([
    ['result', ''],
    ['long result, only in the middle,', 'line\n'.repeat(5000)],
  ])('leaves alone a call whose %s changes', async (_, around) => {
    let polls = 0;
    const solo = () => (polls < 7 ? calls(call('poll')) : 'ready');
    const { session, eventsOf } = harness({
      solo,
      tools: [toolThat('poll', () => `${around}${++polls}${around}`)],
    });
    expect((await session.send('go')).status).toBe('done');
    expect(eventsOf('warning')).toEqual([]);
  });
});

describe('unusable replies', () => {
  it('asks again, and keeps neither the empty reply nor the calls of a malformed one', async () => {
    const malformed = { ...calls(call('effect')), finish: 'malformed' };
    const { session, requests, eventsOf } = harness({
      solo: [' ', malformed, 'Hello.'],
      tools: [toolThat('effect', () => 'ran')],
    });
    expect(await session.send('hi')).toEqual({ status: 'done', text: 'Hello.' });
    expect(requests[2].messages).toEqual([{ role: 'user', text: 'hi' }]);
    expect(eventsOf('tool_started')).toEqual([]);
    expect(session.state.totals).toMatchObject({ modelCalls: 3, cost: 0.03 });
  });

  it('fails after three, and the conversation goes on', async () => {
    const { session, requests } = harness({ solo: ['', '', '', 'Back.'] });
    expect(await session.send('hi')).toMatchObject({
      status: 'failed',
      text: expect.stringContaining('empty reply, 3 times'),
    });
    expect((await session.send('again')).text).toBe('Back.');
    expect(historyFaults(requests[3].messages)).toEqual([]);
  });

  it('never runs a call that the token limit cut off', async () => {
    const { session, eventsOf } = harness({
      solo: [{ ...calls(call('effect')), finish: 'length' }],
      tools: [toolThat('effect', () => 'ran')],
    });
    expect((await session.send('go')).text).toContain('ran out of tokens');
    expect(eventsOf('tool_started')).toEqual([]);
  });
});

describe('provider errors', () => {
  const failing = (options) => () => {
    throw new ModelError('Rate limited.', options);
  };

  it('announces the stated delay, waits, and tries again', async () => {
    const { session, eventsOf } = harness({ solo: [failing({ retryable: true, retryAfterMs: 60 }), 'ok'] });
    expect((await session.send('hi')).status).toBe('done');
    const [retry] = eventsOf('retry_scheduled');
    expect(eventsOf('model_replied')[0].at).toBeGreaterThanOrEqual(retry.until - 2);
  });

  it('can be interrupted while it waits', async () => {
    const { session } = harness({ solo: [failing({ retryable: true, retryAfterMs: 100_000 })] });
    session.subscribe(({ type }) => type === 'retry_scheduled' && session.cancel());
    expect((await session.send('hi')).status).toBe('cancelled');
  });

  it.each([
    ['a lasting error', { retryable: false }, 1],
    ['a delay of an hour', { retryable: true, retryAfterMs: 3_600_000 }, 1],
    ['five passing errors', { retryable: true, retryAfterMs: 1 }, 5],
  ])('gives up on %s', async (_, options, attempts) => {
    const { session, requests } = harness({ solo: failing(options) });
    expect(await session.send('hi')).toMatchObject({
      status: 'failed',
      text: expect.stringContaining('Rate limited.'),
    });
    expect(requests).toHaveLength(attempts);
  });
});

it('sends each request as the one before plus new messages, also after reopening', async () => {
  const native = { provider: 'test', model: 'model', data: { signature: 'abc', parts: [1, 2] } };
  const solo = [{ ...calls(call('look', { z: 1, a: 2 })), native }, 'One.', 'Two.'];
  const { session, requests, reopen } = harness({ solo, tools: [toolThat('look', () => 'seen')] });
  await session.send('first');
  await (await reopen()).send('second');

  const bytes = requests.map(({ system, tools, messages }) =>
    JSON.stringify([system, tools, ...messages]).slice(0, -1),
  );
  expect(bytes[1].startsWith(bytes[0])).toBe(true);
  expect(bytes[2].startsWith(bytes[1])).toBe(true);
  expect(requests[2].messages[1].native).toEqual(native);
});
