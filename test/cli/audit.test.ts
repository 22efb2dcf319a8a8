import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { auditTrail, decisionsIn } from '../../src/app/audit.js';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { fixtureProject, writeFiles } from '../support/project.js';
import { call, calls, harness, toolThat } from '../support/runtime.js';

const SETTINGS = `policy:
  rules:
    # Harmless.
    - { tool: bash, command: echo, decision: allow }
    - { tool: bash, command: rm, decision: reject }
`;

it('lists every decision with who made it, and filters them', async () => {
  const commands = ['echo hi', 'sudo rm x', 'touch a', 'touch b'];
  const script = [
    planFor('solidx_agent'),
    ...commands.map((command) => callOf('bash', { command })),
    'Done.',
    'Done.',
  ];
  const { run, runJson, home } = await armatureIn(fixtureProject().root, script);
  writeFiles(home, { 'settings.yaml': SETTINGS });
  const [{ sessionId }] = (await runJson(['Do it'])).events;
  await run(['approve', sessionId]);
  await run(['reject', sessionId, '--reason', 'Not b']);

  const { events } = await runJson(['audit', sessionId.slice(0, 6), '--tool', 'ba*']);
  expect(events.map(({ decision, subject, reason }) => [decision, subject, reason])).toEqual([
    ['allowed', 'echo hi', 'the rule "allow bash echo"'],
    ['refused', 'sudo rm x', 'the rule "reject bash rm"'],
    ['asked', 'touch a', 'mode confirm'],
    ['approved', 'touch a', ''],
    ['asked', 'touch b', 'mode confirm'],
    ['rejected', 'touch b', 'Not b'],
  ]);
  const by = `${userInfo().username} (cli)`;
  expect(new Set(events.map((entry) => `${entry.by} ${entry.agent}`))).toEqual(
    new Set([`${by} solidx_agent`]),
  );
  const { stdout } = await run(['audit', '--decision', 'Rejected', '--since', '1h']);
  expect(stdout.split('\n')).toEqual([expect.stringContaining(`bash: touch b · by ${by}: Not b`)]);
  expect((await run(['audit', '--since', '2999-01-01'])).stdout).toBe('');
  expect((await run(['audit', '--since', '1/2/27'])).exitCode).toBe(2);
});

it('explains a line, and removes a rule without touching the rest of the file', async () => {
  const { run, home } = await armatureIn(fixtureProject().root);
  writeFiles(home, { 'settings.yaml': SETTINGS });
  expect((await run(['policy', 'explain', 'ls | xargs rm'])).stdout).toMatch(
    /refused.*reject bash rm.*rm <unknown>/s,
  );
  expect((await run(['policy', 'remove', '3'])).exitCode).toBe(2);
  await run(['policy', 'remove', '2']);
  expect(readFileSync(join(home, 'settings.yaml'), 'utf8')).toBe(SETTINGS.replace(/.*reject.*\n/, ''));
});

it('tells an edit, an answer and a change of mode apart', async () => {
  const tools = [toolThat('pay', () => 'Paid.', { risk: 'write' })];
  const { session, store, policy } = harness({
    solo: [calls(call('pay')), calls(call('pay')), 'Done.'],
    tools,
  });
  await session.send('Pay');
  await session.answer('a1', { decision: 'edit', args: { sum: 1 } }, 'first (web)');
  await session.answer('a2', { decision: 'allow' }, 'second (web)');
  policy.mode = 'yolo';
  await session.resume();
  expect(decisionsIn(await store.read(session.id, 0))).toMatchObject([
    { decision: 'asked' },
    { decision: 'edited', by: 'first (web)', args: { sum: 1 } },
    { decision: 'asked' },
    { decision: 'approved', by: 'second (web)' },
    { decision: 'asked' },
    { decision: 'allowed', reason: 'mode yolo' },
  ]);
});

it('reads only the sessions that can hold the latest decisions, and goes on past a damaged one', async () => {
  const sessions = Array.from({ length: 1000 }, (_, index) => ({
    id: `${1000 - index}`,
    updatedAt: 1000 - index,
    status: 'done',
  }));
  let reads = 0;
  const read = async (id) => {
    reads++;
    if (id === '999') throw new Error('Damaged.');
    return [
      { type: 'tool_started', at: Number(id), seq: 1, callId: 'c1', tool: 't', preview: { title: id } },
    ];
  };
  const { entries, unreadable } = await auditTrail({ read }, sessions, { limit: 2 });
  expect([entries.map(({ subject }) => subject), unreadable]).toEqual([['998', '1000'], ['Damaged.']]);
  expect(reads).toBeLessThan(100);
});
