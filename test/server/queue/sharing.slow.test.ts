import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Queue } from 'bullmq';
import { describe, expect, onTestFinished, test } from 'vitest';
import { callOf, planFor } from '../../support/cli.js';
import { cluster, expectWhole, follow, gate, PATIENCE } from '../../support/cluster.js';
import { corePostgres } from '../../support/postgres.js';
import { tempFolder } from '../../support/temp.js';

const SLOW = { timeout: 120_000 };
const env = { ARMATURE_SERVER__PROJECT: 'shop' };
const queueOf = (redis) => {
  const queue = new Queue('shop', { connection: redis, prefix: 'armature:queue:v1:jobs' });
  onTestFinished(() => queue.close());
  return queue;
};
const running = (command) => (request) => {
  if (request.tools.includes('plan')) return planFor('solidx_agent');
  return request.messages.at(-1).role === 'tool' ? 'Ran.' : callOf('bash', { command });
};

describe('any server', SLOW, () => {
  test('takes an approval while another step of the turn runs elsewhere, and only one answer counts', async () => {
    const slow = gate();
    const steps = ['quick', 'slow'].map((id) => ({ id, agent: 'solidx_agent', task: `Be ${id}` }));
    const { add, linesOf } = await cluster(({ messages, tools }) => {
      if (messages.length > 1) return 'Over.';
      if (tools.includes('plan')) return callOf('plan', { steps });
      if (messages[0].text.includes('Be slow')) return slow.opened.then(() => 'Slow is done.');
      return callOf('bash', { command: 'echo x >> ran' });
    });
    const holder = await add();
    const client = await holder.connect();
    const session_id = await client.begin('Go');
    const { approval_id } = (await client.next('ApprovalRequested')).data;
    const other = await add();
    const watcher = await follow(other, session_id);
    const edit = { decision: 'edit', arguments: { command: 7 } };
    const faulty = await other.api('POST', `/sessions/${session_id}/approvals/${approval_id}`, edit);
    expect([faulty.status, faulty.body.detail]).toEqual([400, expect.stringContaining('not valid')]);
    for (const each of [watcher, client]) each.send('answer', { session_id, approval_id, decision: 'allow' });
    await watcher.next('PlanStepComplete');
    expect(linesOf('ran')).toBe(1);
    slow.open();

    await Promise.all([watcher.next('turn_complete'), client.next('turn_complete')]);
    expect((await expectWhole(other, session_id, watcher))('ApprovalAnswered')).toHaveLength(1);
    const errors = () => [...watcher.frames, ...client.frames].filter(({ type }) => type === 'error');
    await expect
      .poll(errors, PATIENCE)
      .toMatchObject([{ data: { error: expect.stringContaining('not waiting') } }]);
    const tokens = watcher.frames.filter(({ type }) => type === 'LlmToken');
    expect([tokens.at(-1).data.delta, other.model.requests.length]).toEqual(['Over.', 0]);
  });

  test('refuses a second message, and takes a cancel or a delete, for a turn that runs elsewhere', async () => {
    const { add, client: redis } = await cluster(() => ({ text: 'Half a', hang: 'during' }));
    const holder = await add();
    const client = await holder.connect();
    const session_id = await client.begin('Go');
    await client.next('LlmToken');
    const other = await add();
    const path = `/sessions/${session_id}`;
    expect((await other.api('GET', path)).body.state).toBe('running');
    const refused = await other.api('POST', '/run', { task: 'More', session_id });
    expect(refused.body.detail).toMatch(/still being worked on/);
    expect((await other.api('POST', `${path}/cancel`)).body.status).toBe('cancelled');
    expect((await client.next('LlmInterrupted')).data.content).toBe('Half a');
    await client.next('execution_cancelled');

    client.send('message', { session_id, content: 'Changed my mind' });
    client.send('cancel', { session_id });
    await client.next('UserMessage');
    await client.next('execution_cancelled');

    client.send('message', { session_id, content: 'Again' });
    await client.next('UserMessage');
    expect((await other.api('DELETE', path)).status).toBe(200);
    expect((await client.next('session_ended')).reason).toBe('deleted');
    expect((await holder.api('GET', path)).status).toBe(404);
    expect(await redis.keys(`*${session_id}*`)).toEqual([]);
  });

  test("empties the others' response caches when it deletes a session", async () => {
    const { add } = await cluster(() => 'Fine.', { env: { ARMATURE_CONTEXT__CACHE: 'all' } });
    const cacher = await add();
    const greet = async () => (await cacher.api('POST', '/run', { task: 'Hi' })).body.session_id;
    const [session_id] = [await greet(), await greet()];
    expect(cacher.model.requests).toHaveLength(1);
    const other = await add();
    await other.api('DELETE', `/sessions/${session_id}`);
    await other.stop();
    await greet();
    expect(cacher.model.requests).toHaveLength(2);
  });

  test('shares the work, and writes each row to the database once', async () => {
    const postgres = await corePostgres();
    onTestFinished(() => postgres.close());
    const { add } = await cluster(() => ({ text: 'Fine.', delayMs: 50 }), {
      env: { DATABASE_URL: postgres.url },
    });
    const servers = await Promise.all([add(), add()]);
    const converse = async () => {
      let session_id: string | undefined;
      for (const { api } of [...servers, ...servers]) {
        const { body } = await api('POST', '/run', { task: 'Hi', session_id });
        expect(body.result).toBe('Fine.');
        session_id = body.session_id;
      }
    };
    await Promise.all(Array.from({ length: 6 }, converse));
    expect(servers.map(({ model }) => model.requests.length > 0)).toEqual([true, true]);
    const counts = `SELECT count(*)::int AS rows, count(DISTINCT event_data::json->>'seq')::int AS frames
      FROM ss_agent_events GROUP BY session_id`;
    await expect
      .poll(() => postgres.query(counts), PATIENCE)
      .toEqual(Array(6).fill({ rows: 32, frames: 32 }));
  });
});

describe('a job', SLOW, () => {
  test('that is delivered again, at once or later, sends, answers and cancels once', async () => {
    const { add, client: redis, linesOf } = await cluster(running('echo x >> ran'), { env });
    const server = await add();
    const queue = queueOf(redis);
    const seen = [];
    const twice = async (path, body) => {
      await queue.pause();
      const asked = server.api('POST', path, body);
      await expect.poll(() => queue.count(), PATIENCE).toBe(1);
      const [{ data }] = await queue.getJobs();
      seen.push(data);
      await queue.add('copy', data, { removeOnComplete: true });
      await queue.resume();
      const { body: result } = await asked;
      await drained();
      return result;
    };
    const drained = () => expect.poll(() => queue.getJobCountByTypes('waiting', 'active'), PATIENCE).toBe(0);

    const { session_id, status } = await twice('/run', { task: 'One' });
    const path = `/sessions/${session_id}`;
    expect(status).toBe('waiting');
    expect((await twice(`${path}/approvals/a1`, { decision: 'allow' })).status).toBe('done');
    await twice('/run', { task: 'Two', session_id });
    expect((await twice(`${path}/cancel`)).status).toBe('cancelled');
    await server.api('POST', '/run', { task: 'Three', session_id });
    const before = (await server.api('GET', path)).body;
    for (const data of seen) await queue.add('copy', data, { removeOnComplete: true });
    await drained();
    expect((await server.api('GET', path)).body).toEqual(before);
    expect([before.turn_count, before.state, linesOf('ran')]).toEqual([3, 'waiting', 1]);

    await server.api('DELETE', path);
    await queue.add('copy', seen[0], { removeOnComplete: true });
    await drained();
    expect((await server.api('GET', path)).status).toBe(404);
  });

  test('that no server takes is refused, and never runs', async () => {
    const { add, client: redis } = await cluster(['Fine.'], { env });
    const server = await add();
    const queue = queueOf(redis);
    await queue.pause();
    const { status, body } = await server.api('POST', '/run', { task: 'Hi' });
    expect([status, body.detail]).toEqual([503, expect.stringContaining('No server that has the project')]);
    expect([await queue.count(), await redis.keys('*:open:*')]).toEqual([0, []]);
  });

  test('carries no secret to Redis', async () => {
    const secret = 'hunter2-is-the-password';
    const { add, client: redis, folder } = await cluster(running('true'));
    writeFileSync(join(folder, '.env'), `DB_PASSWORD=${secret}\n`);
    const commands = [];
    const monitor = await redis.monitor();
    onTestFinished(() => monitor.disconnect());
    monitor.on('monitor', (_, args) => commands.push(args.join(' ')));
    const { api } = await add();
    const { session_id } = (await api('POST', '/run', { task: `Log in with ${secret}` })).body;
    const answer = (id, body) => api('POST', `/sessions/${session_id}/approvals/${id}`, body);
    await answer('a1', { decision: 'edit', arguments: { command: `login ${secret}` } });
    await api('POST', '/run', { task: 'Again', session_id });
    await answer('a2', { decision: 'reject', reason: `Not with ${secret}` });
    await expect.poll(() => commands.join('\n'), PATIENCE).toContain('Not with [redacted');
    expect(commands.join('\n')).toMatch(/Log in with \[redacted[\s\S]*login \[redacted:[0-9a-f]{16}/);
    expect(commands.join('\n')).not.toContain(secret);
  });
});

describe('a project', SLOW, () => {
  test('with a name is served from a different path on each host', async () => {
    const { add, folder } = await cluster(running('pwd > where'), { env });
    const first = await add();
    const { session_id } = (await first.api('POST', '/run', { task: 'Where?' })).body;
    const second = await add({ cwd: tempFolder() });
    await first.stop();
    expect((await second.api('GET', '/approvals')).body).toMatchObject([{ session_id, approval_id: 'a1' }]);
    await second.api('POST', `/sessions/${session_id}/approvals/a1`, { decision: 'allow' });
    expect(readFileSync(join(second.cwd, 'where'), 'utf8').trim()).toBe(second.cwd);
    expect(existsSync(join(folder, 'where'))).toBe(false);
  });

  test("shows and runs none of another's sessions, even at the same path", async () => {
    const { add } = await cluster(() => 'Fine.');
    const [shop, blog, unnamed] = await Promise.all([
      add({ env }),
      add({ env: { ARMATURE_SERVER__PROJECT: 'blog' } }),
      add(),
    ]);
    const { session_id } = (await shop.api('POST', '/run', { task: 'Hi' })).body;
    for (const { api, model } of [blog, unnamed]) {
      expect((await api('POST', '/run', { task: 'Hi', session_id })).status).toBe(404);
      expect([(await api('GET', '/sessions')).body, model.requests]).toEqual([[], []]);
    }
    expect((await shop.api('GET', '/sessions')).body).toMatchObject([{ session_id }]);
  });
});
