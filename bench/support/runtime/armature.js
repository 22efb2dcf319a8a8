import { agent, append, END, Runner, START, StateGraph, sqliteStore, tool } from 'armature';
import * as z from 'zod';

const schema = z.object({ n: z.number() });
const noop = tool({ name: 'noop', description: 'Does nothing', schema, risk: 'read', run: () => 'ok' });

/** `agent` is the runtime's own loop, and `graph` the same work as a loop of two nodes. */
export async function open(file, { steps, kind, onLastStep }) {
  const replyTo = (messages) => {
    const n = Math.floor(messages.length / 2);
    if (n < steps) return { text: '', calls: [{ name: 'noop', args: { n } }] };
    onLastStep();
    return { text: 'Done', calls: [] };
  };
  const target = kind === 'graph' ? graph(replyTo, steps) : looping(replyTo);
  const runner = new Runner(target, { store: sqliteStore(file), limits: { modelCalls: steps + 1 } });
  // Opens the store, as the peer's is before it is timed.
  await runner.list();
  return {
    async run() {
      const { status, text, state, usage } = await runner.run(kind === 'graph' ? { messages: [] } : 'Go');
      if (status !== 'done') throw new Error(text);
      return state ? (state.messages.length - 1) / 2 : usage.modelCalls - 1;
    },
    close: () => runner.close(),
  };
}

function looping(replyTo) {
  const model = {
    id: 'bench/instant',
    async generate({ messages }) {
      const { text, calls } = replyTo(messages);
      return { text, calls, finish: 'stop', usage: { input: 1, output: 1 }, cost: 0 };
    },
  };
  return agent({ name: 'worker', instructions: 'Work.', model, tools: [noop] });
}

function graph(replyTo, steps) {
  return new StateGraph({ reducers: { messages: append } })
    .addNode('model', ({ messages }) => ({ messages: [{ role: 'assistant', ...replyTo(messages) }] }), {
      maxVisits: steps + 1,
    })
    .addTool('tool', noop, {
      args: ({ messages }) => messages.at(-1).calls[0].args,
      update: (text) => ({ messages: [{ role: 'tool', text }] }),
    })
    .addEdge([START, 'tool'], 'model')
    .addRouter('model', ['tool', END], ({ messages }) => (messages.at(-1).calls.length > 0 ? 'tool' : END))
    .compile();
}
