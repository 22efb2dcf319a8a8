import { joined } from './handover.js';
import type { Journal } from './journal.js';
import { fitOutput, RESULT_LIMIT } from './long-output.js';
import type { CallState, StepState } from './state.js';
import type { ToolOutput } from './tool.js';

const MOST_EFFECTS_NAMED = 10;

/** A plan that ends in one result needs no combining, so that result is the answer and a model call is saved. */
export async function reportPlan(
  journal: Journal,
  steps: StepState[],
  caller: CallState,
): Promise<ToolOutput> {
  const ends = steps.filter(({ id }) => !steps.some(({ needs }) => needs.includes(id)));
  const failed = steps.some(({ outcome }) => outcome?.status !== 'done');
  if (caller.run.direct && !failed) {
    // A workflow has no planner to combine its last results.
    const answer = joined(ends.map(({ id, outcome }) => ({ id, text: outcome?.text ?? '' })));
    return { text: 'Every step is done.', answer };
  }
  const sole = !failed && ends.length === 1 && caller.run.calls.length === 1 ? ends[0] : undefined;
  const texts = steps.map((step) =>
    describeStep(step, step === sole ? 'Its result went to the user as your answer.' : step.outcome?.text),
  );
  // Cut as one text, the report would lose whole steps from its middle.
  const share = fairShare(
    texts.map(({ length }) => length),
    RESULT_LIMIT - 2 * texts.length,
  );
  const parts = await Promise.all(
    texts.map((text, index) => fitOutput(journal, `${caller.call.id}.${index + 1}`, text, share)),
  );
  return { text: parts.join('\n\n'), failed, answer: sole?.outcome?.text };
}

/** A step that did not finish has no result to tell what it changed, so that is added. */
export function describeStep({ id, agent, outcome, run }: StepState, text?: string): string {
  const status = outcome?.status ?? 'cancelled';
  const effects = status === 'done' ? [] : [...new Set(run?.effects)].slice(-MOST_EFFECTS_NAMED);
  const cutShort = run?.calls.flatMap(({ effect, result }) => (effect && !result ? effect : [])) ?? [];
  const lines = [
    `Step "${id}" (${agent}): ${status}`,
    text,
    ...(run?.objections ?? []).map((reason) => `The user rejected a call, saying: ${reason}`),
    cutShort.length > 0 && `Cut short, so perhaps carried out in whole or part: ${cutShort.join('; ')}`,
    effects.length > 0 && `Already carried out: ${effects.join('; ')}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** The most that each may keep so that all fit in `room`. What the short ones leave goes to the long ones. */
function fairShare(lengths: number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return room;
}
