import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { callOf, planFor } from '../../support/cli.js';
import { cluster, expectWhole, follow, gate, PATIENCE } from '../../support/cluster.js';

const YOLO = { args: ['--yes'] };
const resultsIn = ({ messages }) => messages.filter(({ role }) => role === 'tool').length;

/** Two commands, with `between` as the first reply after the first of them. */
function twoCommands(between, first = 'echo x >> first') {
  let isFirstTime = true;
  return (request) => {
    if (request.tools.includes('plan')) return planFor('solidx_agent');
    if (resultsIn(request) === 0) return callOf('bash', { command: first });
    if (resultsIn(request) > 1) return 'Both ran.';
    const next = callOf('bash', { command: 'echo x >> second' });
    if (!isFirstTime || !between) return next;
    isFirstTime = false;
    return between(next);
  };
}
const hanging = () => ({ text: 'Half a', hang: 'during' });
const untilTold = 'echo x >> first; for i in $(seq 400); do [ -e go ] && break; sleep 0.1; done';

describe('a server that is killed', { timeout: 120_000 }, () => {
  test('leaves its turn to the other, and clients of both hear all of it once', async () => {
    const { add, linesOf, client: redis } = await cluster(twoCommands(hanging), YOLO);
    const doomed = await add();
    const early = await doomed.connect();
    const session_id = await early.begin('Run both');
    await early.next('LlmToken');
    const survivor = await add();
    const watcher = await follow(survivor, session_id);
    await doomed.stop('SIGKILL');
    await early.closed;
    const back = await follow(survivor, session_id, early.numbered().length);

    for (const client of [watcher, back]) {
      expect((await client.next('turn_complete')).data).toMatchObject({
        status: 'done',
        content: 'Both ran.',
      });
      expect(client.frames.map(({ type }) => type)).toContain('LlmToken');
    }
    await expectWhole(survivor, session_id, watcher);
    const all = await expectWhole(survivor, session_id, early, back);
    expect([all('UserMessage').length, linesOf('first'), linesOf('second')]).toEqual([1, 1, 1]);
    expect(survivor.model.requests).toHaveLength(2);
    await expect.poll(() => redis.keys('*:jobs:*-*-*'), PATIENCE).toEqual([]);
    expect(await redis.keys('*:open:*')).toEqual([]);
  });

  test('during an approved command has the other ask before running it again', async () => {
    const { add, linesOf, folder } = await cluster(twoCommands(undefined, untilTold));
    const doomed = await add();
    const early = await doomed.connect();
    const session_id = await early.begin('Run both');
    await early.next('turn_paused');
    early.send('answer', { session_id, approval_id: 'a1', decision: 'allow' });
    await expect.poll(() => linesOf('first'), PATIENCE).toBe(1);
    const survivor = await add();
    const watcher = await follow(survivor, session_id);
    await doomed.stop('SIGKILL');
    writeFileSync(join(folder, 'go'), '');

    expect((await watcher.next('turn_paused')).data.approvals).toMatchObject([{ repeat: true }]);
    const all = await expectWhole(survivor, session_id, watcher);
    expect([all('ApprovalAnswered').length, linesOf('first')]).toEqual([1, 1]);
  });
});

test('a server that was only paused does nothing when it wakes', { timeout: 120_000 }, async () => {
  const reply = gate();
  const late = async (next) => {
    await reply.opened;
    return { ...next, text: 'Stale words' };
  };
  const { add, linesOf } = await cluster(twoCommands(late), YOLO);
  const sleeper = await add();
  const early = await sleeper.connect();
  const session_id = await early.begin('Run both');
  await expect.poll(() => sleeper.model.requests.length, PATIENCE).toBe(3);
  const other = await add();
  const watcher = await follow(other, session_id);
  sleeper.stop('SIGSTOP');
  reply.open();
  await watcher.next('turn_complete');
  sleeper.stop('SIGCONT');

  await early.next('turn_complete');
  await other.stop();
  const again = await sleeper.api('POST', '/run', { task: 'Hello' });
  expect(again.body.status).toBe('done');
  // Once for each of the two sessions.
  expect([linesOf('first'), linesOf('second')]).toEqual([2, 2]);
  await expectWhole(sleeper, session_id, early);
  await expectWhole(sleeper, session_id, watcher);
  expect(JSON.stringify([early.frames, watcher.frames])).not.toContain('Stale');
});

describe('a server that is stopped', { timeout: 120_000 }, () => {
  // Far longer than the test may take, so only a hand-over can end the turn.
  const env = { ARMATURE_STORE__LEASE: '600' };

  test('lets a command end, and hands the rest over with no question', async () => {
    const { add, linesOf, folder } = await cluster(twoCommands(undefined, untilTold), { ...YOLO, env });
    const leaving = await add();
    const early = await leaving.connect();
    const session_id = await early.begin('Run both');
    await expect.poll(() => linesOf('first'), PATIENCE).toBe(1);
    const other = await add();
    const watcher = await follow(other, session_id);
    const stopped = leaving.stop();
    await expect.poll(async () => (await leaving.api('POST', '/run', { task: ' ' })).status).toBe(503);
    writeFileSync(join(folder, 'go'), '');

    expect((await watcher.next('turn_complete')).data.status).toBe('done');
    expect((await stopped).exitCode).toBe(0);
    expect([linesOf('first'), linesOf('second'), other.model.requests.length]).toEqual([1, 1, 2]);
  });

  test('with no other says so, and the next to start ends the turn', async () => {
    const { add, linesOf } = await cluster(twoCommands(hanging), { ...YOLO, env });
    const leaving = await add();
    const asked = leaving.api('POST', '/run', { task: 'Run both' });
    await expect.poll(() => leaving.model.requests.length, PATIENCE).toBe(3);
    expect((await leaving.stop()).exitCode).toBe(0);
    const { status, body } = await asked;
    expect([status, body.detail]).toEqual([503, expect.stringContaining('goes on with the next server')]);

    const client = await follow(await add(), /Session (\S+)/.exec(body.detail)[1]);
    expect((await client.next('turn_complete')).data.status).toBe('done');
    expect([linesOf('first'), linesOf('second')]).toEqual([1, 1]);
  });
});

test('a Redis outage is named, and the turn goes on after it', { timeout: 120_000 }, async () => {
  const reply = gate();
  const late = (next) => reply.opened.then(() => next);
  const { add, redis, linesOf } = await cluster(twoCommands(late), YOLO);
  const server = await add();
  const client = await server.connect();
  const session_id = await client.begin('Run both');
  await expect.poll(() => server.model.requests.length, PATIENCE).toBe(3);
  await redis.kill();
  reply.open();

  const { status, body } = await server.api('POST', '/run', { task: 'Meanwhile' });
  expect([status, body.detail]).toEqual([503, expect.stringContaining('Check that Redis is running')]);
  expect((await client.next('error')).data.error).toContain('goes on when it is back');
  expect(linesOf('second')).toBe(0);
  await redis.restart();
  expect((await client.next('turn_complete')).data.status).toBe('done');
  await expectWhole(server, session_id, client);
  expect([linesOf('first'), linesOf('second')]).toEqual([1, 1]);
  expect((await server.api('POST', '/run', { task: 'Again' })).body.status).toBe('done');
  expect((await server.api('GET', '/sessions')).body).toHaveLength(2);
});
