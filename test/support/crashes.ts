import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { armatureIn } from './cli.js';
import { openStore, storeEnv } from './stores.js';
import { tempFolder } from './temp.js';

const KILLER = join(import.meta.dirname, 'kill-after-event.js');
const step = (id, needs = []) => ({ id, agent: 'solidx_agent', task: `Make mark-${id}`, needs });

/** Two specialists side by side and a third after them, each with one command that needs approval. */
function team({ messages, tools }) {
  if (tools.some((tool) => (tool.name ?? tool) === 'plan')) {
    const steps = [step('a'), step('b'), step('c', ['a', 'b'])];
    return messages.length > 1 ? 'mark-c is made' : { calls: [{ name: 'plan', args: { steps } }] };
  }
  const [, mark] = /Your task: Make (mark-.)/.exec(messages[0].text);
  // One lingers, so that it can be caught between its effect and its end.
  const command = `echo ${mark} | tee -a marks.txt${mark === 'mark-a' ? ' && sleep 0.5' : ''}`;
  return messages.length > 1 ? `${mark} is made` : { calls: [{ name: 'bash', args: { command } }] };
}

/** The built program at that work, on this store. */
export async function markingTeam(settings) {
  const folder = tempFolder();
  const armature = await armatureIn(folder, team, { env: storeEnv(settings) });
  const file = join(folder, 'marks.txt');
  const marks = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').sort() : []);
  return { ...armature, marks, store: openStore(settings) };
}

/**
 * Sees the work through as a careful person would, who repeats a command of unknown outcome only if its mark is missing.
 * `killAfter` is given the journal so far, and names the event at which the next process dies, if any.
 */
export async function workThroughKills(settings, killAfter) {
  const { runJson, env, marks, store } = await markingTeam(settings);
  const printed = [];
  let journal = [];
  let kills = 0;
  let args = ['Make the marks'];
  while (journal.at(-1)?.type !== 'turn_finished') {
    const pattern = killAfter(journal, kills);
    const killer = pattern && { NODE_OPTIONS: `--import ${KILLER}`, KILL_AFTER: pattern };
    const { events, signal, exitCode, stderr } = await runJson(args, { env: { ...env, ...killer } });
    if (signal) kills++;
    else if (stderr.includes('is at work')) continue;
    else expect([0, 3], stderr).toContain(exitCode);
    if (signal && settings.lease) await sleep(settings.lease * 1000);

    printed.push(...events.filter(({ seq }) => seq));
    const id = printed[0].sessionId;
    journal = await store.read(id, 0);
    const [request] = signal ? [] : (events.at(-1).approvals ?? []);
    const isMade = request?.repeat && marks().some((mark) => request.args.command.includes(mark));
    args = request ? [isMade ? 'reject' : 'approve', id, '--request', request.id] : ['resume', id];
  }

  expect(journal.at(-1).outcome).toMatchObject({
    status: 'done',
    text: expect.stringContaining('mark-c is made'),
  });
  expect(marks()).toEqual(['mark-a', 'mark-b', 'mark-c']);
  for (const event of printed) expect(journal[event.seq - 1]).toEqual(event);
  const starts = journal.filter(({ type, tool }) => type === 'tool_started' && tool === 'bash');
  const allowed = journal.filter(({ answer }) => answer?.decision === 'allow');
  expect(starts.map(({ callId }) => callId).sort()).toEqual(allowed.map(({ callId }) => callId).sort());
  return { journal, kills, repeats: journal.filter(({ approval }) => approval?.repeat).length };
}
