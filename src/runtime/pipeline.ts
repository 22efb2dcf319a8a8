import * as z from 'zod';
import type { Agent } from './agent.js';
import { clear } from './clearance.js';
import { InputError } from './errors.js';
import type { Json } from './model.js';
import { failCall, finishCall } from './results.js';
import { mapText, secretsOf } from './secrets.js';
import type { CallState, RunState } from './state.js';
import { type Tool, type ToolContext, WAITING } from './tool.js';
import type { TurnContext } from './turn.js';

/** Takes each open call of the run as far as it can go: validate, preview, policy, execute. */
export async function settleCalls(turn: TurnContext, run: RunState, agent: Agent): Promise<void> {
  const heldLanes = new Set<string>();
  const alongside: Promise<void>[] = [];
  let behind = false;
  for (const open of run.calls) {
    if (open.result || turn.signal.aborted) continue;
    let tool: Tool;
    let args: unknown;
    try {
      tool = toolCalled(agent, open);
      args = parseArgs(tool, mapText(open.editedArgs ?? open.call.args, secretsOf(turn).unseal));
    } catch (error) {
      await failCall(turn, open, error);
      continue;
    }
    const lane = tool.lane?.(args);
    if (lane !== undefined && heldLanes.has(lane)) break;
    const settling = settleCall(turn, open, tool, args, behind && !tool.concurrent);
    if (tool.concurrent && run.calls.length > 1) alongside.push(settling);
    else await settling;
    if (open.result) continue;
    behind ||= !tool.concurrent;
    if (lane !== undefined) heldLanes.add(lane);
  }
  if (alongside.length > 0) await Promise.all(alongside);
}

export function toolCalled(agent: Agent, { call: { name }, run }: CallState): Tool {
  const tool = agent.tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const names = [...agent.tools, ...run.tools].map((candidate) => candidate.name);
  if (agent.toolbox && names.includes(name)) return agent.toolbox.tool(name);
  const remedy = names.length > 0 ? `Yours are: ${names.join(', ')}.` : 'Answer in words.';
  throw new InputError(`There is no tool "${name}". ${remedy}`);
}

export function parseArgs(tool: Tool, args: Json): unknown {
  if (typeof args === 'string') {
    throw new InputError(`The arguments for ${tool.name} are not a JSON object. Send them again as one.`);
  }
  const parsed = tool.schema.safeParse(args);
  if (parsed.success) return parsed.data;
  // Many models send null for an argument that they mean to leave out.
  const withoutNulls = tool.schema.safeParse(
    JSON.parse(JSON.stringify(args), (_, value) => value ?? undefined),
  );
  if (withoutNulls.success) return withoutNulls.data;
  throw new InputError(`The arguments for ${tool.name} are not valid:\n${z.prettifyError(parsed.error)}`);
}

/** A call that is `behind` one that waits may depend on it, so only a person can let it go first. */
async function settleCall(
  turn: TurnContext,
  open: CallState,
  tool: Tool,
  args: unknown,
  behind: boolean,
): Promise<void> {
  const context = contextFor(turn, open);
  if (behind && open.approval && !open.answer) return;
  try {
    const cleared = await clear(turn, open, tool, args, context);
    if (!cleared || (behind && !open.answer)) return;
    turn.signal.throwIfAborted();
    const { preview, data, allowedBy, approvedBy } = cleared;
    if (!(tool.resumable && open.started)) {
      const { journal, runtime } = turn;
      const { actor } = runtime;
      const start = {
        type: 'tool_started',
        callId: open.call.id,
        tool: tool.name,
        preview,
        allowedBy,
        actor,
      } as const;
      // A resumable tool acts only through the journal, so its start is stored with its first event.
      if (tool.resumable) journal.appendSoon(start);
      else await journal.append(start);
    }
    context.approvedBy = approvedBy;
    const output = await tool.execute(data, context);
    if (output === WAITING) return;
    const result = typeof output === 'string' ? { text: output } : output;
    await finishCall(turn, open, result.failed ? 'failed' : 'ok', result);
  } catch (error) {
    // An interrupted call gets its result when the turn is closed.
    if (!turn.signal.aborted) await failCall(turn, open, error);
  }
}

function contextFor(turn: TurnContext, call: CallState): ToolContext {
  const { journal, runtime, signal } = turn;
  const { folder } = journal.state;
  const reporter = (kind: 'status' | 'output') => (text: string) =>
    journal.emit({ type: 'tool_progress', callId: call.call.id, kind, text: runtime.redact(text, folder) });
  return { folder, signal, onStatus: reporter('status'), onOutput: reporter('output'), turn, call };
}
