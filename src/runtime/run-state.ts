import type { Answer, Approval, CallStatus, DirectCall, JournalEvent, Outcome } from './events.js';
import type { Json, Message, ToolCall, ToolResult, ToolSpec } from './model.js';

export interface CallState {
  call: ToolCall;
  run: RunState;
  /** Set when a person changed the model's arguments. */
  editedArgs?: Json;
  approval?: Approval | undefined;
  /** Its place in the queue of requests, which it keeps when it asks again after an edit. */
  place?: number;
  answer?: (Answer & { by: string }) | undefined;
  /** What a person replied, if the call asked them something. */
  reply?: Json | undefined;
  started: boolean;
  /** Its title, once it has started, unless it only reads. */
  effect?: string;
  result?: ToolResult;
}

export interface RunState {
  id: string;
  agent: string;
  messages: Message[];
  /** What it was offered besides its agent's own tools. */
  tools: ToolSpec[];
  /** Those of the latest reply, until all have a result. */
  calls: CallState[];
  /** The titles of its calls that had an effect. */
  effects: string[];
  /** The reasons that the user gave for rejecting its calls. */
  objections: string[];
  /** How often each digest of a call and its result has occurred. */
  repeats: Map<string, number>;
  mostRepeats: number;
  /** Set when the run is only this call, and its result is the outcome. */
  direct?: DirectCall;
  /** That call was stopped after it had started, so it may have had its effect. */
  cutShort: boolean;
  outcome?: Outcome;
}

const OUTCOME_OF_CALL: Record<CallStatus, Outcome['status']> = {
  ok: 'done',
  invalid: 'failed',
  failed: 'failed',
  rejected: 'cancelled',
  cancelled: 'cancelled',
};

export function addResult(
  open: CallState,
  { callId, status, text, digest, answer }: Extract<JournalEvent, { type: 'tool_finished' }>,
): void {
  const { run } = open;
  open.result = { callId, text, isError: status !== 'ok' };
  if (run.direct || answer !== undefined) {
    const outcome = { status: OUTCOME_OF_CALL[status], text: answer ?? text };
    run.outcome ??= status === 'invalid' ? { ...outcome, badInput: true } : outcome;
  }
  if (run.direct && open.effect) run.cutShort = status === 'cancelled';
  if (open.effect && status === 'ok') run.effects.push(open.effect);
  if (digest) {
    const count = (run.repeats.get(digest) ?? 0) + 1;
    run.repeats.set(digest, count);
    run.mostRepeats = Math.max(run.mostRepeats, count);
  }
  const results = run.calls.map(({ result }) => result);
  if (!results.every((result) => result !== undefined)) return;
  run.messages.push({ role: 'results', results });
  run.calls = [];
}

export function newRun(id: string, agent: string, messages: Message[], tools: ToolSpec[] = []): RunState {
  return {
    id,
    agent,
    messages,
    tools,
    calls: [],
    effects: [],
    objections: [],
    repeats: new Map(),
    mostRepeats: 0,
    direct: undefined,
    cutShort: false,
    outcome: undefined,
  };
}

export function directRun(id: string, agent: string, call: DirectCall, cutShort = false): RunState {
  const run = newRun(id, agent, []);
  run.direct = call;
  run.cutShort = cutShort;
  return run;
}

export function newCall(call: ToolCall, run: RunState): CallState {
  return { call, run, started: run.cutShort, approval: undefined, answer: undefined, result: undefined };
}
