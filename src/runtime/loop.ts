import { askModel } from './ask-model.js';
import { LimitError } from './budget.js';
import { InputError, messageOf } from './errors.js';
import type { Outcome } from './events.js';
import { settleCalls } from './pipeline.js';
import { REPEATS_THAT_END_A_RUN } from './results.js';
import { endOfTries, smallForm } from './small.js';
import type { RunState } from './state.js';
import { WAITING, type Waiting } from './tool.js';
import type { TurnContext } from './turn.js';

export const INTERRUPTED: Outcome = { status: 'cancelled', text: 'Interrupted.' };

/**
 * The one agent loop. It keeps nothing of its own and does whatever the run's state calls for next,
 * so a new run, one whose approval was just answered and one that crashed all take the same path.
 */
export async function advanceRun(turn: TurnContext, run: RunState): Promise<Outcome | Waiting> {
  try {
    while (true) {
      const own = turn.agent(run.agent);
      if (run.calls.length > 0)
        await settleCalls(turn, run, (!run.direct && (await smallForm(turn, own))) || own);
      if (run.outcome) return leftUndone(turn, run) ? { ...run.outcome, incomplete: true } : run.outcome;
      if (turn.signal.aborted) return INTERRUPTED;
      if (run.calls.length > 0) return WAITING;
      if (run.mostRepeats >= REPEATS_THAT_END_A_RUN) {
        const text = `${run.agent} made the same call with the same result ${run.mostRepeats} times, and was stopped.`;
        return { status: 'limit', text };
      }
      // Asked again, since a call may have moved the session into a new project.
      const small = await smallForm(turn, own, run);
      const end = small && endOfTries(run);
      if (end) return end;
      await askModel(turn, run, small ?? own);
    }
  } catch (error) {
    if (turn.signal.aborted) return INTERRUPTED;
    if (error instanceof InputError) return { status: 'failed', text: error.message, badInput: true };
    return { status: error instanceof LimitError ? 'limit' : 'failed', text: messageOf(error) };
  }
}

function leftUndone({ state }: TurnContext, run: RunState): boolean {
  const lastPlan = run === state.root ? [...state.plans.values()].at(-1) : undefined;
  return lastPlan?.some(({ outcome }) => outcome?.status !== 'done') ?? false;
}
