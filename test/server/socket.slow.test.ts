import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import {
  eventFrameSchema,
  liveFrameSchema,
  replyFrameSchema,
  socketProtocols,
} from '../../src/server/protocol.js';
import { callOf, planFor } from '../support/cli.js';
import { connectTo, served, TOKEN } from '../support/server.js';

const frameSchema = z.union([eventFrameSchema, liveFrameSchema, replyFrameSchema]);
const touching = (name) => [
  planFor('solidx_agent'),
  callOf('bash', { command: `touch ${name}` }),
  'Made it.',
];
const typesOf = (frames) => frames.map(({ type }) => type);

describe('a turn', () => {
  test("streams solidx-agent's events, and the next turn remembers it", async () => {
    const { connect, model } = await served(['Hello there, Ann.', 'You are Ann.']);
    const client = await connect({ protocols: [] });
    const session_id = await client.begin('I am Ann');
    expect((await client.next('turn_complete')).data).toMatchObject({
      content: 'Hello there, Ann.',
      session_id,
      turn_count: 1,
    });
    expect(typesOf(client.numbered())).toEqual([
      ...['UserMessage', 'AgentStarted', 'StepStarted', 'LlmComplete', 'StepComplete'],
      ...['TurnCompleteEvent', 'AgentComplete', 'turn_complete'],
    ]);
    const tokens = client.frames.filter(({ type }) => type === 'LlmToken');
    expect(tokens.map(({ data }) => data.delta).join('')).toBe('Hello there, Ann.');

    client.send('message', { session_id, content: 'Who am I?' });
    expect((await client.next('turn_complete')).data.turn_count).toBe(2);
    expect(JSON.stringify(model.requests[1].messages)).toContain('I am Ann');
    client.send('end_session', { session_id });
    expect(await client.next('session_ended')).toMatchObject({ session_id });
  });

  test('can be cancelled, refuses a second message meanwhile, and leaves the session usable', async () => {
    const { connect } = await served([{ text: 'Half a', hang: true }, 'Fine.']);
    const client = await connect();
    const session_id = await client.begin('Go');
    await client.next('LlmToken');
    client.send('message', { session_id, content: 'More' });
    expect((await client.next('error')).data.error).toMatch(/still being worked on/);
    client.send('cancel', { session_id });
    await client.next('LlmInterrupted');
    await client.next('execution_cancelled');
    client.send('message', { session_id, content: 'Again' });
    expect((await client.next('turn_complete')).data.content).toBe('Fine.');
  });

  test('that fails says why, and ends', async () => {
    const client = await (await served([{ error: { status: 400, message: 'No such model' } }])).connect();
    await client.begin('Go');
    expect((await client.next('AgentError')).data.error).toContain('No such model');
    expect((await client.next('turn_complete')).data.status).toBe('failed');
  });

  test('bad actions get errors, and the socket goes on', async () => {
    const client = await (await served(['Fine.'])).connect();
    const session_id = await client.begin();
    for (const [frame, error] of [
      ['{', /not JSON/],
      ['null', /expected object/],
      ['{"action":"dance"}', /action/],
      ['{"action":"message","session_id":"../x","content":"Hi"}', /not found/],
      [JSON.stringify({ action: 'message', session_id, content: ' ' }), /empty/],
      [JSON.stringify({ action: 'answer', session_id, approval_id: 'a1', decision: 'allow' }), /not waiting/],
      [JSON.stringify({ action: 'continue', session_id }), /no turn/],
    ]) {
      client.socket.send(frame);
      expect((await client.next('error')).data.error).toMatch(error);
    }
    client.send('message', { session_id, content: 'Hi' });
    await client.next('turn_complete');
    client.socket.send(Buffer.alloc(9 * 1024 * 1024));
    expect(await client.closed).toBe(1009);
  });
});

describe('approvals', () => {
  test("a specialist's request arrives with its preview, and every frame fits its schema", async () => {
    const { connect, cwd } = await served(touching('made'));
    const client = await connect();
    const session_id = await client.begin('Make it');
    const [request] = (await client.next('turn_paused')).data.approvals;
    expect(request).toMatchObject({ agent: 'solidx_agent', preview: { detail: { text: 'touch made' } } });
    expect(existsSync(join(cwd, 'made'))).toBe(false);
    client.send('answer', { session_id, approval_id: request.approval_id, decision: 'allow' });
    expect((await client.next('ApprovalAnswered')).data.by).toBe("the server's token");
    expect((await client.next('ToolResult')).data).toMatchObject({ tool_name: 'bash', returncode: 0 });
    await client.next('PlanStepComplete');
    await client.next('turn_complete');
    expect(existsSync(join(cwd, 'made'))).toBe(true);
    for (const frame of client.frames) frameSchema.parse(frame);
    const count = (type) => typesOf(client.frames).filter((each) => each === type).length;
    expect(['StepStarted', 'LlmComplete', 'StepComplete'].map(count)).toEqual([3, 3, 3]);
  });

  test('three at once are each answered once, in any order and across a restart', async () => {
    const steps = ['x', 'y', 'z'].map((id) => ({ id, agent: 'solidx_agent', task: `Touch file-${id}` }));
    const server = await served(({ messages, tools }) => {
      if (JSON.stringify(messages).includes('"c1"') || messages.length > 1) return 'Over.';
      if (JSON.stringify(tools).includes('"plan"')) return callOf('plan', { steps });
      return callOf('bash', { command: `touch ${/Touch (file-.)/.exec(messages[0].text)[1]}` });
    });
    const first = await server.connect();
    const session_id = await first.begin('Make them');
    const { approvals } = (await first.next('turn_paused')).data;
    expect(new Set(approvals.map(({ approval_id }) => approval_id)).size).toBe(3);
    await server.stop('SIGKILL');

    const client = await (await server.start()).connect();
    client.send('resume_session', { session_id, after_seq: first.numbered().length });
    expect((await client.next('turn_paused')).data.approvals).toEqual(approvals);
    for (const { approval_id, preview } of approvals.toReversed()) {
      const decision = preview.detail.text.includes('file-y') ? 'reject' : 'allow';
      client.send('answer', { session_id, approval_id, decision });
    }
    await client.next('turn_complete');
    expect(steps.map(({ id }) => existsSync(join(server.cwd, `file-${id}`)))).toEqual([true, false, true]);
    expect(typesOf(client.frames)).not.toContain('error');
  });

  test("a client that knows none is shown the request as the turn's end, and answers in words", async () => {
    const { connect, cwd } = await served(touching('made'));
    const client = await connect({ protocols: [] });
    const session_id = await client.begin('Make it');
    expect((await client.next('turn_complete')).data).toMatchObject({
      status: 'waiting',
      content: expect.stringMatching(/solidx_agent asks.*touch made.*approve a1/s),
    });
    client.send('message', { session_id, content: 'Approve' });
    expect((await client.next('turn_complete')).data.content).toBe('Made it.');
    expect(existsSync(join(cwd, 'made'))).toBe(true);
  });

  test('an answer given at the command line reaches the socket', async () => {
    const { connect, run } = await served(touching('made'));
    const client = await connect();
    const session_id = await client.begin('Make it');
    await client.next('turn_paused');
    expect((await run(['approve', session_id])).exitCode).toBe(0);
    expect((await client.next('turn_complete')).data.content).toBe('Made it.');
  });
});

describe('reconnecting', () => {
  test('mid-turn, from the last number heard, loses and doubles nothing', async () => {
    const script = [...touching('made').slice(0, 2), { text: 'A slow answer.', chunkSize: 1, delayMs: 10 }];
    const { connect, api } = await served(script, { args: ['--yes'] });
    let client = await connect();
    const session_id = await client.begin('Make it');
    const heard = [];
    for (const type of ['AgentStarted', 'PlanStarted', 'ToolResult', 'turn_complete']) {
      const { seq } = await client.next(type);
      client.socket.terminate();
      heard.push(...client.numbered().filter((frame) => frame.seq <= seq));
      client = await connect();
      client.send('resume_session', { session_id, after_seq: seq });
    }
    expect(heard).toEqual((await api('GET', `/sessions/${session_id}`)).body.events);
    expect(heard.map(({ seq }) => seq)).toEqual(heard.map((_, index) => index + 1));
  });

  test('a reader that stalls holds up no turn, and still gets every numbered frame', async () => {
    const { connect, api } = await served(() => ({ text: 'word '.repeat(200_000), chunkSize: 50_000 }), {
      env: { ARMATURE_MODELS__DEFAULT__CONTEXT_LENGTH: '10000000' },
    });
    const client = await connect();
    const session_id = await client.begin();
    client.socket.pause();
    for (let turn = 0; turn < 3; turn++) await api('POST', '/run', { session_id, task: 'Go' });
    client.socket.resume();
    for (let turn = 0; turn < 3; turn++) await client.next('turn_complete');
    expect(client.numbered().map(({ seq }) => seq)).toEqual(
      Array.from({ length: 24 }, (_, index) => index + 1),
    );
    expect(typesOf(client.frames).filter((type) => type === 'LlmToken').length).toBeLessThan(60);
  });

  test('a turn that a crash cut short can be continued, and an unknown id starts afresh', async () => {
    const server = await served([{ text: 'Half', hang: true }, 'Whole.']);
    const first = await server.connect();
    const session_id = await first.begin('Go');
    await first.next('LlmToken');
    await server.stop('SIGKILL');
    const { connect, api } = await server.start();
    expect((await api('GET', '/sessions')).body).toMatchObject([{ session_id, state: 'unfinished' }]);
    const client = await connect();
    client.send('continue', { session_id });
    expect((await client.next('turn_complete')).data.content).toBe('Whole.');
    client.send('resume_session', { session_id: 'long-gone' });
    expect(await client.next('session_started')).toMatchObject({ resumed: false });
  });
});

test('an upgrade needs the token, which a browser sends as a subprotocol, and its own origin', async () => {
  const { url, connect } = await served([]);
  await expect(connectTo(url)).rejects.toThrow('401');
  await expect(connectTo(url, { protocols: socketProtocols('wrong') })).rejects.toThrow('401');
  await expect(connect({ origin: 'https://other.example' })).rejects.toThrow('403');
  await expect(connect({ headers: { host: 'other.example' } })).rejects.toThrow('403');
  const client = await connectTo(url, { protocols: socketProtocols(TOKEN), origin: url });
  expect(client.socket.protocol).toBe('armature.v1');
  await client.begin();
});

describe('limits', () => {
  test('an idle session is closed, and opens again with its history', async () => {
    const env = { ARMATURE_SERVER__SESSION_TIMEOUT: '0.3' };
    const { connect, api } = await served([{ text: 'Slowly.', chunkSize: 1, delayMs: 60 }, 'Two.'], { env });
    const client = await connect();
    const session_id = await client.begin('Go');
    await client.next('turn_complete');
    expect((await client.next('session_ended')).reason).toBe('idle');
    expect((await api('GET', '/sessions')).body[0].status).toBe('completed');
    client.send('message', { session_id, content: 'Again' });
    expect((await client.next('turn_complete')).data.turn_count).toBe(2);
  });

  test('at the limit a resting session makes room, and a working one never does', async () => {
    const env = { ARMATURE_SERVER__MAX_SESSIONS: '1' };
    const { connect, api } = await served([{ text: 'Half', hang: true }], { env });
    const client = await connect();
    const resting = await client.begin();
    await client.begin('Go');
    expect(client.frames).toContainEqual({ type: 'session_ended', session_id: resting, reason: 'displaced' });
    await client.next('LlmToken');
    expect(await api('POST', '/run', { task: 'Go' })).toMatchObject({ status: 429 });
  });
});

test('on SIGTERM a short turn ends, a long one is interrupted, and clients are told', async () => {
  const { connect, stop } = await served([
    { text: 'Half', hang: true },
    { text: 'In time.', chunkSize: 1, delayMs: 50 },
  ]);
  const [long, short] = [await connect(), await connect()];
  for (const client of [long, short]) {
    await client.begin('Go');
    await client.next('LlmToken');
  }
  expect(await stop()).toMatchObject({ exitCode: 0, stderr: '' });
  expect((await short.next('turn_complete')).data.content).toBe('In time.');
  await long.next('execution_cancelled');
  expect(await long.closed).toBe(1001);
});
