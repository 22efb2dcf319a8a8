import type { JournalEvent, Outcome } from './events.js';
import { INTERRUPTED } from './loop.js';
import { describeStep } from './plan-report.js';
import type { TurnState } from './state.js';

/** Gives every open call its one result and every step its end, so that the history stays valid for any provider. */
export function closingEvents({ openCalls, plans }: TurnState, outcome: Outcome): JournalEvent[] {
  const calls = [...openCalls.values()].reverse().map(({ call, started }): JournalEvent => {
    const ofSteps = plans
      .get(call.id)
      ?.map((step) => describeStep(step))
      .join('\n');
    const text = started
      ? `Interrupted after it started${ofSteps ? `.\n${ofSteps}` : ': its outcome is unknown.'}`
      : 'Interrupted: it was not run.';
    return { type: 'tool_finished', callId: call.id, tool: call.name, status: 'cancelled', text };
  });
  const steps = [...plans].flatMap(([callId, plan]) =>
    plan
      .filter((step) => !step.outcome)
      .map(({ id }): JournalEvent => ({ type: 'step_finished', callId, stepId: id, outcome: INTERRUPTED })),
  );
  return [...steps, ...calls, { type: 'turn_finished', outcome }];
}
