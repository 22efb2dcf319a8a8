// A graph that needs no model: two checks side by side, then a payment that waits for a person if it is large.
//   node expenses.js submit ID AMOUNT
//   node expenses.js approve ID
//   node expenses.js reject ID REASON
import { append, END, Runner, START, StateGraph, sqliteStore, tool } from 'armature';
import * as z from 'zod';

const pay = tool({
  name: 'pay',
  description: 'Pay an expense claim',
  schema: z.object({ amount: z.number() }),
  risk: 'write',
  requiresApproval: ({ amount }) => amount > 100,
  title: ({ amount }) => `Pay $${amount}`,
  run: ({ amount }) => `Paid $${amount}.`,
});

const schema = z.object({
  amount: z.number().positive(),
  faults: z.array(z.string()).default([]),
  outcome: z.string().optional(),
});

const graph = new StateGraph({ schema, reducers: { faults: append } })
  .addNode('budget', ({ amount }) => ({ faults: amount > 5000 ? ['It is over the budget.'] : [] }))
  .addNode('format', ({ amount }) => ({ faults: Number.isInteger(amount) ? [] : ['Claim whole dollars.'] }))
  .addNode('verdict', ({ faults }) => ({ outcome: faults.join(' ') }))
  .addTool('pay', pay, {
    args: ({ amount }) => ({ amount }),
    update: (outcome) => ({ outcome }),
    otherwise: ({ reason }) => ({ outcome: `Not paid: ${reason}` }),
  })
  .addEdge(START, ['budget', 'format'])
  .addEdge(['budget', 'format'], 'verdict')
  .addRouter('verdict', ['pay', END], ({ faults }) => (faults.length > 0 ? END : 'pay'))
  .compile();

const runner = new Runner(graph, { store: sqliteStore('expenses.db'), mode: 'yolo' });
const [command, id, detail] = process.argv.slice(2);
const commands = {
  submit: () => runner.run({ amount: Number(detail) }, { id }),
  approve: () => runner.approve(id),
  reject: () => runner.reject(id, { reason: detail }),
};

if (command in commands) {
  const { requests, state } = await commands[command]();
  console.log(requests[0] ? `Waiting: ${requests[0].title}` : state.outcome);
} else console.log(graph.toMermaid());
