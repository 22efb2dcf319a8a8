import type { Approval, Outcome } from '../runtime/events.js';
import type { Json } from '../runtime/model.js';
import type { Risk } from '../runtime/preview.js';

/** What a run waits for: `approve`, `edit` or `reject` answers an approval, and `reply` an input. */
export interface Request {
  id: string;
  kind: 'approval' | 'input';
  /** The tool's own title for the call, or the question. */
  title: string;
  tool: string;
  args: Json;
  risk: Risk;
  /** Why a person is asked. */
  reason: string;
}

export interface RunResult<State = undefined> {
  /** Names the run in any process that has the same store. */
  id: string;
  /** `unfinished` is at work elsewhere, or was cut short by a crash. */
  status: Outcome['status'] | 'waiting' | 'unfinished';
  /** The answer of an agent or a chain, or why the run stopped. */
  text: string;
  /** Of a graph: with the update of every node that has finished. */
  state: State;
  /** The oldest first. Empty unless the run is waiting. */
  requests: Request[];
  /** `cost` is in US dollars, and leaves out the `unpricedCalls`. */
  usage: {
    modelCalls: number;
    inputTokens: number;
    outputTokens: number;
    cost: number;
    unpricedCalls: number;
  };
  /** What a node threw, in the process where it did. */
  cause?: unknown;
}

/** @internal */
export function requestOf({ id, tool, args, preview, reason }: Approval, isInput: boolean): Request {
  return {
    id,
    kind: isInput ? 'input' : 'approval',
    title: preview.title,
    tool,
    args,
    risk: preview.risk,
    reason,
  };
}
