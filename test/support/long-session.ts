import { hash } from 'node:crypto';
import { join } from 'node:path';
import { JOURNAL_VERSION } from '../../src/runtime/events.js';
import { Journal } from '../../src/runtime/journal.js';
import { openSqliteStore } from '../../src/stores/sqlite.js';

/** Stores a session of many turns, two messages each, and returns its id. With `results`, a specialist reads that many in each. */
export async function storeLongSession(home, folder, options) {
  const store = openSqliteStore(join(home, 'sessions.db'));
  const journal = new Journal('10a95e551011', store, folder);
  for (const batch of eventsOf(folder, options)) await journal.append(...batch);
  await store.close();
  return journal.sessionId;
}

/** Stores sessions of one turn with one result, titled "Request N", and returns their ids, the oldest first. */
export async function storeManySessions(home, folder, { count, owner }) {
  const store = openSqliteStore(join(home, 'sessions.db'));
  const ids = Array.from({ length: count }, (_, index) => hash('sha256', `${index}`).slice(0, 12));
  for (const [index, id] of ids.entries()) {
    const options = { turns: 1, results: 1, resultSize: 200, owner, ask: () => `Request ${index + 1}` };
    const at = Date.now() - (count - index) * 60_000;
    const events = eventsOf(folder, options).flat();
    await new Journal(id, store, folder).appendDated(events.map((event) => ({ ...event, at })));
  }
  await store.close();
  return ids;
}

/** In batches: the start, and then each turn. */
function eventsOf(folder, { turns, results = 0, resultSize = 0, owner, ask = (turn) => `Question ${turn}` }) {
  const reply = (runId, agent, text, calls = []) => ({
    type: 'model_replied',
    ...{ runId, agent, model: 'openai/test', usage: { input: 100, output: 20 }, cost: 0 },
    message: { role: 'assistant', text, calls },
  });
  let calls = 0;
  const callOf = (name) => ({ id: `c${++calls}`, name, args: {} });

  function delegated(runId, outcome) {
    const plan = callOf('plan');
    const step = { callId: plan.id, stepId: '1' };
    const child = `${plan.id}.1`;
    const agent = 'solidx_agent';
    const reads = Array.from({ length: results }, () => callOf('bash'));
    return [
      reply(runId, 'planning_agent', '', [plan]),
      {
        type: 'plan_started',
        callId: plan.id,
        steps: [{ id: '1', agent, task: 'Look', needs: [] }],
        assumptions: [],
      },
      { type: 'step_started', ...step, runId: child, agent, input: 'Look' },
      reply(child, agent, '', reads),
      ...reads.flatMap(({ id }) => [
        {
          type: 'tool_started',
          callId: id,
          tool: 'bash',
          preview: { title: 'Read', risk: 'read' },
          allowedBy: 'a rule',
        },
        {
          type: 'tool_finished',
          callId: id,
          tool: 'bash',
          status: 'ok',
          text: ''.padEnd(resultSize, `output of ${id}\n`),
        },
      ]),
      reply(child, agent, outcome.text),
      { type: 'step_finished', ...step, outcome },
      {
        type: 'tool_finished',
        callId: plan.id,
        tool: 'plan',
        status: 'ok',
        text: 'Done.',
        answer: outcome.text,
      },
    ];
  }

  const batches = [[{ type: 'session_started', version: JOURNAL_VERSION, folder, ...(owner && { owner }) }]];
  for (let turn = 1; turn <= turns; turn++) {
    const runId = `t${turn}`;
    const outcome = { status: 'done', text: `Answer ${turn}, with **weight** and \`code\`:\n\n- one\n- two` };
    batches.push([
      { type: 'turn_started', runId, agent: 'planning_agent', text: ask(turn) },
      ...(results > 0 ? delegated(runId, outcome) : [reply(runId, 'planning_agent', outcome.text)]),
      { type: 'turn_finished', outcome },
    ]);
  }
  return batches;
}
