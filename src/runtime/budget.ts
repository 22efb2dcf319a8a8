import type { TurnState } from './state.js';
import { counted } from './text.js';

/** For one turn, counting all agents together. */
export interface Limits {
  modelCalls: number;
  /** In US dollars. A call whose price is unknown adds nothing. */
  cost: number;
  /** How to get past each, where that is not by the settings. */
  remedies?: { modelCalls: string; cost: string };
}

const BY_SETTINGS = {
  modelCalls: 'Say "continue", or raise agent.step_limit.',
  cost: 'Say "continue", or raise agent.cost_limit.',
};

export class LimitError extends Error {
  override readonly name = 'LimitError';
}

export class Budget {
  // The journal counts a call when it ends; runs side by side must also see those still under way.
  private underWay = 0;

  constructor(
    private readonly turn: TurnState,
    private readonly limits: () => Limits,
  ) {}

  /** Throws if no further model call may be made. */
  check(): void {
    const { modelCalls, cost, remedies = BY_SETTINGS } = this.limits();
    if (this.turn.modelCalls + this.underWay >= modelCalls) {
      throw new LimitError(
        `The limit of ${counted(modelCalls, 'model call')} for one request was reached. ${remedies.modelCalls}`,
      );
    }
    if (this.turn.cost >= cost) {
      throw new LimitError(`The cost limit of $${cost} for one request was reached. ${remedies.cost}`);
    }
  }

  /** Runs one model call, which records its own spend before it returns. */
  async spend<T>(modelCall: () => Promise<T>): Promise<T> {
    this.check();
    this.underWay++;
    try {
      return await modelCall();
    } finally {
      this.underWay--;
    }
  }
}
