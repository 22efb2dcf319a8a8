import { messageOf } from './errors.js';
import type { Outcome, PlanStep, StepOutcome } from './events.js';
import { runGraph } from './graph/engine.js';
import { handover } from './handover.js';
import { advanceRun, INTERRUPTED } from './loop.js';
import { memoriesBlock } from './memory.js';
import type { ToolSpec } from './model.js';
import { reportPlan } from './plan-report.js';
import { earlierRequest, smallForm } from './small.js';
import type { CallState, StepState } from './state.js';
import { type ToolOutput, WAITING, type Waiting } from './tool.js';
import type { TurnContext } from './turn.js';

interface Plan {
  steps: PlanStep[];
  assumptions: string[];
  /** What a workflow was given to work on, in place of the command that started it. */
  request?: string | undefined;
  /** The planner only picked an agent, and could make nothing of a failure. */
  picked?: boolean | undefined;
}

/** How a specialist says that it could not do its task; each is told so with the task. */
const FAILURE_MARK = /^[^\p{L}\p{N}]*FAILED[*_]*:[*_]*\s*/u;

/** Runs each step as a child run, and always comes back to the caller, however the steps end. */
export async function runPlan(
  turn: TurnContext,
  caller: CallState,
  { request = turn.state.text, picked, ...plan }: Plan,
): Promise<ToolOutput | Waiting> {
  const { journal } = turn;
  const callId = caller.call.id;
  if (!turn.state.plans.has(callId)) await journal.append({ type: 'plan_started', callId, ...plan });
  const steps = turn.state.plans.get(callId) ?? [];

  const carryOut = async (step: StepState): Promise<StepOutcome | Waiting> => {
    if (turn.signal.aborted) return INTERRUPTED;
    const needed = steps.filter(({ id }) => step.needs.includes(id));
    const missing = needed.find(({ outcome }) => outcome?.status !== 'done');
    if (missing) return { status: 'skipped', text: `It needed step "${missing.id}".` };

    const runId = `${callId}.${step.id}`;
    if (!step.run) {
      const brief = await briefFor(turn, step, needed, plan.assumptions, request);
      await journal.append({
        type: 'step_started',
        callId,
        stepId: step.id,
        runId,
        agent: step.agent,
        ...brief,
      });
    }
    const outcome = step.run ? await advanceRun(turn, step.run) : INTERRUPTED;
    return outcome === WAITING ? outcome : ownVerdict(outcome);
  };

  const waiting = await runGraph({
    ready() {
      const open = steps.filter(({ outcome }) => !outcome);
      return open.filter(({ needs }) => !open.some(({ id }) => needs.includes(id)));
    },
    nextWake: turn.nextAnswer,
    async advance(step) {
      const outcome = await carryOut(step).catch(
        (error): Outcome => ({ status: 'failed', text: messageOf(error) }),
      );
      if (outcome === WAITING) return outcome;
      await journal.append({ type: 'step_finished', callId, stepId: step.id, outcome });
      return undefined;
    },
  });
  turn.signal.throwIfAborted();
  if (waiting) return waiting;
  const report = await reportPlan(journal, steps, caller);
  return picked ? { ...report, answer: steps[0]?.outcome?.text } : report;
}

async function briefFor(
  turn: TurnContext,
  step: StepState,
  needed: StepState[],
  assumptions: string[],
  request: string,
): Promise<{ input: string; memories?: string[]; tools?: ToolSpec[] }> {
  const { agent, journal, runtime, state, signal } = turn;
  const { folder, conversation } = journal.state;
  const redact = (text: string): string => runtime.redact(text, folder);
  const small = await smallForm(turn, agent(step.agent));
  const specialist = small ?? agent(step.agent);
  const [context, found, recalled = []] = await Promise.all([
    specialist.context?.(folder, step.prompt ?? step.task),
    specialist.toolbox?.open(folder, signal),
    runtime.memory?.recall(redact(step.task), folder, 'task'),
  ]);
  const memories = recalled.filter((text) => !state.memories.includes(text));
  const tools = found?.tools.map((tool) => ({ ...tool, description: redact(tool.description) }));
  const facts = [
    context && redact(context),
    found && redact(found.context),
    memoriesBlock([...state.memories, ...memories]),
  ];
  const results = needed.map(({ id, outcome }) => ({ id, text: outcome?.text ?? '' }));
  const task = step.prompt ?? step.task;
  const isUsersOwn = task === state.text;
  const earlier = isUsersOwn && earlierRequest(conversation);
  const parts = small
    ? [
        results.length > 0 && handover(redact(request), results),
        earlier && `Earlier: ${earlier}`,
        `Request: ${task}`,
      ]
    : [
        handover(redact(request), results),
        earlier && `The user's message before it: ${earlier}`,
        assumptions.length > 0 && `Assumed: ${assumptions.join('; ')}`,
        `Your task: ${task}`,
        'If you cannot do it, begin your answer with "FAILED:" and say why.',
      ];
  const input = [...facts, ...parts].filter(Boolean).join(small ? '\n' : '\n\n');
  return { input, ...(memories.length > 0 && { memories }), ...(tools && { tools }) };
}

function ownVerdict(outcome: Outcome): Outcome {
  if (outcome.status !== 'done' || !FAILURE_MARK.test(outcome.text)) return outcome;
  return { status: 'failed', text: outcome.text.replace(FAILURE_MARK, '') };
}
