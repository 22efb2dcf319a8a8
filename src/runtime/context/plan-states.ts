import type { StepState } from '../state.js';

const PLANS_NAMED = 3;
const LONGEST_TASK = 160;

export function planStates(plans: readonly StepState[][]): string {
  return plans
    .slice(-PLANS_NAMED)
    .map((steps) => steps.map(stepState).join('\n'))
    .join('\n\n');
}

function stepState({ id, agent, task, run, outcome }: StepState): string {
  const waits = run?.calls.some(({ approval, answer }) => approval && !answer);
  const status = outcome?.status ?? (waits ? 'waiting for approval' : run ? 'running' : 'not started');
  return `Step "${id}" (${agent}): ${status}. ${task.slice(0, LONGEST_TASK).replace(/\s+/g, ' ')}`;
}
