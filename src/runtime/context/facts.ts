import type { Message } from '../model.js';
import type { SessionState, StepState } from '../state.js';
import { oneLine } from '../text.js';

const PLANS_NAMED = 3;
const DEEDS_NAMED = 8;
const LONGEST_LINE = 160;

/** What follows a summary, taken from the journal and not from a model. `staying` are the messages that are kept. */
export function standingFacts(
  state: SessionState,
  runId: string | undefined,
  staying: readonly Message[],
): string[] {
  const run = runId ? state.turn?.runs.get(runId) : undefined;
  if (run) {
    return [
      ...deeds('Already carried out', run.effects),
      ...deeds('The user rejected calls, saying', run.objections),
    ];
  }
  const held = staying.some((message) => message.role === 'user' && message.text.startsWith(state.context));
  const steps = latestPlanStates(state);
  return [held ? '' : state.context, steps ? `<plan_steps>\n${steps}\n</plan_steps>` : ''].filter(Boolean);
}

function deeds(lead: string, items: string[]): string[] {
  const latest = [...new Set(items)].slice(-DEEDS_NAMED).map((item) => oneLine(item, LONGEST_LINE));
  return latest.length > 0 ? [`${lead}: ${latest.join('; ')}`] : [];
}

/** The steps of the open turn's plans, or else those of the last turn that had any. */
export function latestPlanStates({ turn, planStates: earlier }: SessionState): string | undefined {
  if (!turn?.plans.size) return earlier;
  const plans = [...turn.plans.values()].slice(-PLANS_NAMED);
  return plans.map((steps) => steps.map(stepState).join('\n')).join('\n\n');
}

// A plan that is still open keeps its call, and gets its own report.
function stepState({ id, agent, task, outcome }: StepState): string {
  return `Step "${id}" (${agent}): ${outcome?.status ?? 'not finished'}. ${oneLine(task, LONGEST_LINE)}`;
}
