import * as z from 'zod';
import type { Agent as RuntimeAgent } from '../runtime/agent.js';
import { GraphRun } from '../runtime/graph/run.js';
import { readOutputTool } from '../runtime/long-output.js';
import type { Json } from '../runtime/model.js';
import { mapText, secretsOf } from '../runtime/secrets.js';
import type { GraphLog } from '../runtime/state.js';
import { defineTool, type Tool, type ToolContext, type ToolOutput, WAITING } from '../runtime/tool.js';
import type { Agent } from './agent.js';
import type { GraphParts } from './graph.js';
import { jsonSchemaOf, parsed, pathOf, validate } from './schema.js';
import type { AnyTool } from './tool.js';

// No agent or tool of a user can have a colon in its name.
const GRAPH_AGENT = 'graph:';
/** Its arguments are the first state. */
export const START_GRAPH = 'graph:start';
export const RETRY_GRAPH = 'graph:retry';

export function runtimeAgent({ name, instructions, tools = [] }: Agent): RuntimeAgent {
  const own = tools.map(runtimeTool);
  return {
    name,
    description: '',
    system: instructions,
    tools: own.length > 0 ? [...own, readOutputTool] : [],
  };
}

/** It has no model: it only owns the calls that the graph makes. */
export function graphAgent(graph: GraphParts<never>): RuntimeAgent {
  const tools = [
    ...[START_GRAPH, RETRY_GRAPH].map((name) => graphTool(name, graph)),
    ...graph.tools.map(runtimeTool),
    ...[...graph.questions.keys()].map(questionTool),
  ];
  return { name: GRAPH_AGENT, description: '', system: '', tools };
}

function runtimeTool(tool: AnyTool): Tool {
  const { name, description, schema, risk, requiresApproval = false } = tool;
  // The arguments are stored as given, since what the schema makes of them need not survive JSON.
  const argsOf = (given: unknown): unknown => parsed(schema, given, 'The call');
  return defineTool({
    name,
    description,
    parameters: jsonSchemaOf(schema, `The schema of ${name}`),
    schema: z.unknown().check(({ value, issues }) => {
      for (const issue of validate(schema, value).issues ?? [])
        issues.push({ code: 'custom', message: issue.message, path: pathOf(issue), input: value });
    }),
    concurrent: risk === 'read',
    prepare(given) {
      const asks =
        typeof requiresApproval === 'function' ? requiresApproval(argsOf(given)) : requiresApproval;
      const title = tool.title?.(argsOf(given)) ?? name;
      return { preview: asks ? { title, risk, requiresApproval: true } : { title, risk }, data: given };
    },
    async execute(given, context) {
      const { signal, onStatus, turn, call } = context;
      const key = `${turn.journal.sessionId}/${call.run.direct ? call.run.id : call.call.id}`;
      return outputOf(await tool.run(argsOf(given), { signal, onStatus, key }), context);
    },
  });
}

/** The effect has happened by now, so no result is refused for its type. A node gets all of it, uncut. */
function outputOf(returned: unknown, { turn, call }: ToolContext): ToolOutput {
  const plain = typeof returned === 'string' ? returned : throughJson(returned);
  const result = mapText(plain, secretsOf(turn).mask);
  const text = typeof result === 'string' ? result : (JSON.stringify(result) ?? '');
  return call.run.direct ? { text, answer: JSON.stringify({ result }) } : { text };
}

function throughJson(value: unknown): unknown {
  const json = JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item));
  return json && JSON.parse(json);
}

function questionTool(name: string): Tool {
  return defineTool({
    name,
    description: '',
    schema: z.object({ question: z.string() }),
    resumable: true,
    prepare: ({ question }) => ({
      preview: { title: question, risk: 'read', requiresApproval: true },
      data: null,
    }),
    async execute(_, context) {
      if (context.call.reply === undefined) throw new Error('The question was approved, but given no reply.');
      return outputOf(context.call.reply, context);
    },
  });
}

function graphTool(name: string, graph: GraphParts<never>): Tool {
  return defineTool({
    name,
    description: '',
    schema: z.custom<Json>(),
    resumable: true,
    prepare: (input) => ({ preview: { title: 'Run the graph', risk: 'read' }, data: input }),
    async execute(input, { turn, call }) {
      const { journal } = turn;
      if (!journal.state.graph)
        journal.appendSoon({
          type: 'graph_started',
          callId: call.call.id,
          nodes: [...graph.nodes.keys()],
          input,
        });
      const log = journal.state.graph as GraphLog;
      if (!call.run.outcome) {
        const ended = await new GraphRun(turn, call, graph, log).advance();
        if (ended === WAITING) return WAITING;
        const { cause, ...outcome } = ended;
        log.cause = cause;
        journal.appendSoon({ type: 'graph_finished', outcome });
      }
      return { text: 'The graph has ended.', failed: call.run.outcome?.status !== 'done' };
    },
  });
}
