// Copied beside the peer's own packages, and run there.
import { randomUUID } from 'node:crypto';
import { AIMessage, HumanMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { END, MessagesDeltaValue, START, StateGraph, StateSchema } from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import * as z from 'zod';

const noop = tool(() => 'ok', {
  name: 'noop',
  description: 'Does nothing',
  schema: z.object({ n: z.number() }),
});

/** The model is a bare function, which spares the peer the cost of a chat model's class. */
export function open(file, { steps, onLastStep }) {
  const checkpointer = SqliteSaver.fromConnString(file);
  checkpointer.setup();
  const graph = new StateGraph(new StateSchema({ messages: MessagesDeltaValue }))
    .addNode('model', ({ messages }) => {
      const n = Math.floor(messages.length / 2);
      if (n === steps) onLastStep();
      const calls = n < steps ? [{ id: `c${n}`, name: 'noop', args: { n } }] : [];
      return { messages: [new AIMessage({ content: n < steps ? '' : 'Done', tool_calls: calls })] };
    })
    .addNode('tool', new ToolNode([noop]))
    .addEdge(START, 'model')
    .addEdge('tool', 'model')
    .addConditionalEdges('model', ({ messages }) => (messages.at(-1).tool_calls.length > 0 ? 'tool' : END))
    .compile({ checkpointer });
  return {
    async run() {
      const options = { configurable: { thread_id: randomUUID() }, recursionLimit: 2 * steps + 2 };
      const { messages } = await graph.invoke({ messages: [new HumanMessage('Go')] }, options);
      return (messages.length - 2) / 2;
    },
    close: () => checkpointer.db.close(),
  };
}
