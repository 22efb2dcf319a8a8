import { isDeepStrictEqual } from 'node:util';
import { applyCompaction } from './context/compaction.js';
import { latestPlanStates } from './context/facts.js';
import type {
  Approval,
  DirectCall,
  JournalEvent,
  NodeResult,
  Outcome,
  PlanStep,
  Spend,
  StepOutcome,
} from './events.js';
import type { Progress } from './graph/progress.js';
import { memoriesBlock } from './memory.js';
import type { Json, Message, ToolCall } from './model.js';
import type { Rule } from './policy.js';
import { addResult, type CallState, directRun, newCall, newRun, type RunState } from './run-state.js';

export type { CallState, RunState };

export interface StepState extends PlanStep {
  run?: RunState;
  outcome?: StepOutcome;
}

export interface TurnState {
  text: string;
  /** The part of `text` that the user wrote. */
  ownWords: string;
  memories: string[];
  root: RunState;
  runs: Map<string, RunState>;
  /** Calls that have no result yet, from every run. */
  openCalls: Map<string, CallState>;
  /** By the id of the call that made the plan. */
  plans: Map<string, StepState[]>;
  modelCalls: number;
  cost: number;
}

/** The state of a graph follows from this and the graph's reducers. */
export interface GraphLog {
  nodes: string[];
  input: Json;
  results: NodeResult[];
  /** By node: the run of a visit that has no result yet. */
  runs: Map<string, RunState>;
  /** What was last worked out from the results. */
  progress?: Progress;
  /** What a node threw, if that was in this process. */
  cause?: unknown;
}

export interface Totals {
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  /** Of the calls whose price is known. */
  cost: number;
  unpricedCalls: number;
}

export interface SessionState {
  folder: string;
  title: string;
  forkedAfter?: number | undefined;
  /** The root agent's messages, which last from turn to turn. */
  conversation: Message[];
  /** The context that the root agent was last given. */
  context: string;
  /** How the steps of the last plans ended, which a summary must not be trusted with. */
  planStates?: string | undefined;
  turn: TurnState | undefined;
  lastOutcome: Outcome | undefined;
  /** Of the latest graph. It outlasts its turn, so that another can take up one that failed. */
  graph?: GraphLog;
  /** Allowed for the rest of the session. */
  rules: Rule[];
  totals: Totals;
  counts: { turns: number; calls: number; approvals: number };
}

const TITLE_LENGTH = 80;

export function emptyState(folder: string): SessionState {
  return {
    folder,
    title: '',
    conversation: [],
    context: '',
    turn: undefined,
    lastOutcome: undefined,
    rules: [],
    totals: { modelCalls: 0, inputTokens: 0, outputTokens: 0, cost: 0, unpricedCalls: 0 },
    counts: { turns: 0, calls: 0, approvals: 0 },
  };
}

/** The oldest first, so that a new request never takes the place of one that is being read. */
export function waitingApprovals({ turn }: SessionState): Approval[] {
  const calls = [...(turn?.openCalls.values() ?? [])];
  calls.sort((a, b) => (a.place ?? 0) - (b.place ?? 0));
  return calls.flatMap(({ approval, answer }) => (approval && !answer ? [approval] : []));
}

/** Whether a turn is one call, whose result is all that there is to show. A workflow's call runs agents. */
export function isOneCall(call: DirectCall | undefined): boolean {
  return call !== undefined && call.name !== 'plan';
}

/** Folds one event into the state, in place: replaying a journal costs no more than its length. */
export function applyEvent(state: SessionState, event: JournalEvent): void {
  switch (event.type) {
    case 'session_started':
      state.folder = event.folder;
      state.forkedAfter = event.forkedAfter;
      return;
    case 'folder_changed':
      state.folder = event.folder;
      return;
    case 'turn_started':
      startTurn(state, event);
      return;
    case 'turn_finished':
      finishTurn(state, event.outcome);
      return;
    case 'model_consulted':
      addToTotals(state.totals, event);
      return;
    case 'context_compacted':
      applyCompaction(state, event);
      return;
    case 'rule_removed':
      state.rules = state.rules.filter((rule) => !isDeepStrictEqual(rule, event.rule));
      return;
    case 'memories_saved':
    case 'warning':
    case 'reply_interrupted':
      return;
    default:
      applyToTurn(state, state.turn ?? unknown('turn'), event);
  }
}

type EventOf<Type extends JournalEvent['type']> = Extract<JournalEvent, { type: Type }>;
type TurnEvent = Exclude<
  JournalEvent,
  EventOf<
    | 'session_started'
    | 'folder_changed'
    | 'turn_started'
    | 'turn_finished'
    | 'warning'
    | 'reply_interrupted'
    | 'model_consulted'
    | 'context_compacted'
    | 'memories_saved'
    | 'rule_removed'
  >
>;

function applyToTurn(state: SessionState, turn: TurnState, event: TurnEvent): void {
  switch (event.type) {
    case 'model_replied':
      addSpend(state.totals, turn, event);
      addReply(state, turn, event);
      return;
    case 'reply_discarded':
      addSpend(state.totals, turn, event);
      return;
    case 'approval_requested': {
      const open = callIn(turn, event.approval);
      state.counts.approvals++;
      open.place ??= state.counts.approvals;
      open.approval = event.approval;
      open.answer = undefined;
      return;
    }
    case 'approval_answered':
      addAnswer(state, callIn(turn, event), event);
      return;
    case 'tool_started':
      startCall(callIn(turn, event), event);
      return;
    case 'tool_finished':
      addResult(callIn(turn, event), event);
      turn.openCalls.delete(event.callId);
      return;
    case 'plan_started':
      turn.plans.set(event.callId, structuredClone(event.steps));
      return;
    case 'step_started': {
      const run = newRun(event.runId, event.agent, [{ role: 'user', text: event.input }], event.tools);
      turn.runs.set(run.id, run);
      stepIn(turn, event).run = run;
      return;
    }
    case 'step_finished':
      stepIn(turn, event).outcome = event.outcome;
      return;
    case 'graph_started':
      state.graph = { nodes: event.nodes, input: event.input, results: [], runs: new Map() };
      return;
    case 'run_started':
      startNodeRun(state, turn, event);
      return;
    case 'node_finished': {
      const { results, runs } = state.graph ?? unknown('graph');
      results.push(event);
      runs.delete(event.node);
      return;
    }
    case 'graph_finished':
      turn.root.outcome = event.outcome;
      return;
    default:
      event satisfies never;
  }
}

/** The first message. A fork's says that it is one, and gains the first message of its own. */
function titleAfter({ title, forkedAfter, counts }: SessionState, message: string): string {
  const titled = (text: string, length = TITLE_LENGTH): string =>
    text
      .slice(0, length * 4)
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, length);
  if (counts.turns === forkedAfter) return titled(`${titled(title, TITLE_LENGTH / 2)} › ${message}`);
  return title || titled(forkedAfter ? `Fork: ${message}` : message);
}

function startTurn(
  state: SessionState,
  { runId, agent, text, ownLength, context, memories = [], call }: EventOf<'turn_started'>,
): void {
  state.title = titleAfter(state, text);
  state.counts.turns++;
  state.context = context ?? state.context;
  state.conversation.push({
    role: 'user',
    text: [context, memoriesBlock(memories), text].filter(Boolean).join('\n\n'),
  });
  const root = call ? directRun(runId, agent, call) : newRun(runId, agent, state.conversation);
  const runs = new Map([[runId, root]]);
  state.turn = {
    text,
    ownWords: text.slice(0, ownLength),
    memories,
    root,
    runs,
    openCalls: new Map(),
    plans: new Map(),
    modelCalls: 0,
    cost: 0,
  };
  if (call) addCalls(state, state.turn, root, [call]);
}

/** When a graph is tried again, an agent carries on where it stopped, and a call that succeeded is not made again. */
function startNodeRun(
  state: SessionState,
  turn: TurnState,
  { node, runId, agent, input = '', call }: EventOf<'run_started'>,
): void {
  const { runs } = state.graph ?? unknown('graph');
  let run = runs.get(node);
  if (call && run?.outcome?.status !== 'done') {
    run = directRun(runId, agent, call, run?.cutShort);
    addCalls(state, turn, run, [call]);
  }
  run ??= newRun(runId, agent, [{ role: 'user', text: input }]);
  runs.set(node, run);
  turn.runs.set(runId, run);
}

function finishTurn(state: SessionState, outcome: Outcome): void {
  // Every turn ends on the assistant's word: providers expect that, and the next turn learns how this one ended.
  if (state.conversation.at(-1)?.role !== 'assistant') {
    const text = outcome.status === 'done' ? outcome.text : `[Stopped: ${outcome.text}]`;
    state.conversation.push({ role: 'assistant', text, calls: [] });
  }
  state.planStates = latestPlanStates(state);
  state.turn = undefined;
  state.lastOutcome = outcome;
}

function addSpend(totals: Totals, turn: TurnState, spend: Spend): void {
  turn.modelCalls++;
  turn.cost += spend.cost ?? 0;
  addToTotals(totals, spend);
}

function addToTotals(totals: Totals, spend: Spend): void {
  totals.modelCalls++;
  totals.cost += spend.cost ?? 0;
  totals.inputTokens += spend.usage.input;
  totals.outputTokens += spend.usage.output;
  if (spend.cost === null) totals.unpricedCalls++;
}

function addReply(state: SessionState, turn: TurnState, { runId, message }: EventOf<'model_replied'>): void {
  const run = turn.runs.get(runId) ?? unknown(`run ${runId}`);
  run.messages.push(message);
  addCalls(state, turn, run, message.calls);
  if (run.calls.length === 0) run.outcome = { status: 'done', text: message.text };
}

function addCalls({ counts }: SessionState, turn: TurnState, run: RunState, calls: ToolCall[]): void {
  counts.calls += calls.length;
  run.calls = calls.map((call) => newCall(call, run));
  for (const open of run.calls) turn.openCalls.set(open.call.id, open);
}

function addAnswer(state: SessionState, open: CallState, { answer, by }: EventOf<'approval_answered'>): void {
  open.answer = { ...answer, by };
  if (answer.decision === 'reject' && answer.reason) open.run.objections.push(answer.reason);
  if (answer.decision === 'edit') open.editedArgs = answer.args;
  if (answer.decision !== 'allow') return;
  open.reply = answer.value;
  state.rules.push(...(answer.rules ?? []));
}

function startCall(open: CallState, { preview }: EventOf<'tool_started'>): void {
  open.started = true;
  // An approval is spent by the start that it allowed.
  open.approval = undefined;
  open.answer = undefined;
  if (preview.risk !== 'read') open.effect = preview.title;
}

function callIn(turn: TurnState, { callId }: { callId: string }): CallState {
  return turn.openCalls.get(callId) ?? unknown(`call ${callId}`);
}

function stepIn(turn: TurnState, { callId, stepId }: { callId: string; stepId: string }): StepState {
  return turn.plans.get(callId)?.find(({ id }) => id === stepId) ?? unknown(`step ${stepId}`);
}

function unknown(what: string): never {
  throw new Error(`The journal refers to an unknown ${what}.`);
}
