import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import * as z from 'zod';
import { readOutputTool } from '../../src/runtime/long-output.js';
import { planTool } from '../../src/runtime/plan-tool.js';
import { Session } from '../../src/runtime/session.js';
import { defineTool } from '../../src/runtime/tool.js';
import { openSqliteStore } from '../../src/stores/sqlite.js';
import { tempFolder } from './temp.js';

export const call = (name, args = {}) => ({ name, args });
export const calls = (...list) => ({ calls: list });
export const plan = (...steps) =>
  calls(call('plan', { steps: steps.map(([id, task, needs]) => ({ id, agent: 'worker', task, needs })) }));
export const taskOf = (request) => /Your task: (.*)/.exec(request.messages[0].text)?.[1];
export const lastResults = (request) => request.messages.at(-1).results;

export function toolThat(name, execute, { risk = 'read', ...rest } = {}) {
  return defineTool({
    name,
    description: name,
    schema: z.looseObject({}),
    prepare: (args) => ({ preview: { title: name, risk }, data: args }),
    execute: async (args, context) => execute(args, context),
    ...rest,
  });
}

export const untilAborted = (signal) =>
  new Promise((_, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener('abort', () => reject(signal.reason));
  });

/**
 * The real runtime and SQLite store around models that are functions, or lists, of replies.
 * `solo` is a root agent that has the tools itself; otherwise a planner delegates to `worker`.
 */
export function harness({
  solo,
  planner,
  worker,
  tools = [],
  mode = 'confirm',
  rules = [],
  limits = {},
  file,
}) {
  const folder = tempFolder();
  const store = openSqliteStore(file ?? join(folder, 'sessions.db'));
  onTestFinished(() => store.close());
  const specialist = { name: 'worker', description: '', system: 'Work.', tools: [...tools, readOutputTool] };
  const lead = { name: 'planner', description: '', system: 'Plan.', tools: [planTool([specialist])] };
  const scripts = { planner, worker: solo ?? worker };
  const requests = [];
  const events = [];
  const policy = { mode, rules };

  const modelFor = async (agent) => ({
    id: 'test/model',
    contextLength: 10_000_000,
    async generate(request, options) {
      const seen = { agent, ...structuredClone(request) };
      requests.push(seen);
      const script = scripts[agent];
      const next = Array.isArray(script) ? script.shift() : script;
      if (next === undefined) throw new Error(`${agent} has no reply left.`);
      const reply = typeof next === 'function' ? await next(seen, options) : next;
      const fields = typeof reply === 'string' ? { text: reply } : reply;
      return { text: '', calls: [], finish: 'stop', usage: { input: 10, output: 5 }, cost: 0.01, ...fields };
    },
  });
  const runtime = {
    store,
    modelFor,
    agents: async () => (solo ? [specialist] : [lead, specialist]),
    policy: () => policy,
    limits: () => ({ modelCalls: 30, cost: 5, ...limits }),
    redact: (text) => text,
  };
  const session = Session.create(runtime, folder, (event) => events.push(event));
  return {
    session,
    runtime,
    store,
    policy,
    requests,
    events,
    eventsOf: (type) => events.filter((event) => event.type === type),
    /** The same session as another process would see it. */
    reopen: () => Session.open(runtime, session.id),
    /** A session whose journal stops after `count` events, as if the process had been killed there. */
    async crashedAfter(count) {
      const id = `crashed-${count}`;
      const stored = (await store.read(session.id, 0)).slice(0, count);
      await store.append(
        id,
        stored.map((event) => ({ ...event, sessionId: id })),
      );
      for (const { approval } of stored.filter(({ type }) => type === 'approval_requested')) {
        const key = `${approval.callId}/prepared`;
        await store.putBlob(id, key, await store.getBlob(session.id, key));
      }
      return { stored, session: await Session.open(runtime, id) };
    },
  };
}

/** What every provider demands of a history. */
export function historyFaults(messages) {
  return messages.flatMap((message, index) => {
    if (message.role === 'results' && !messages[index - 1]?.calls?.length)
      return [`stray results at ${index}`];
    if (message.role !== 'assistant') return [];
    if (message.calls.length === 0) return message.text.trim() ? [] : [`empty message at ${index}`];
    const answered = messages[index + 1]?.results?.map(({ callId }) => callId).join();
    return answered === message.calls.map(({ id }) => id).join() ? [] : [`unanswered calls at ${index}`];
  });
}
