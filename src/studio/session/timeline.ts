import type { EventFrame, FrameOf } from '../../server/protocol.js';

export interface Spending {
  modelCalls: number;
  unpricedCalls: number;
  inputTokens: number;
  outputTokens: number;
  cost: number;
}

/** Times are in seconds since 1970. */
export interface Span {
  kind: 'model' | 'tool' | 'approval';
  agent: string;
  label: string;
  start: number;
  end?: number;
  /** Said only if it did not simply succeed. */
  outcome?: string | undefined;
  spending?: Spending;
}

export interface Turn {
  text: string;
  start: number;
  /** Of its latest frame. */
  end: number;
  spans: Span[];
  spending: Spending;
}

/** Where each turn's time and money went. */
export class Timeline {
  readonly turns: Turn[] = [];
  readonly spending = nothingSpent();
  /** By the id of their run or call. */
  private readonly open = new Map<string, Span>();
  private readonly callOfApproval = new Map<string, string>();

  hear({ type, data }: EventFrame): void {
    const at = data.timestamp;
    if (type === 'UserMessage') {
      this.turns.push({ text: data.content, start: at, end: at, spans: [], spending: nothingSpent() });
    }
    const turn = this.turns.at(-1);
    if (!turn) return;
    if (this.open.size > 0) turn.end = at;
    const begin = (key: string, kind: Span['kind'], agent: string, label: string): void => {
      this.end(key, at);
      const span = { kind, agent, label, start: at };
      this.open.set(key, span);
      turn.spans.push(span);
    };
    switch (type) {
      case 'StepStarted':
        begin(`run ${data.run_id}`, 'model', data.agent, 'Model call');
        break;
      case 'LlmComplete':
        this.end(`run ${data.run_id}`, at, {
          label: withoutProvider(data.model),
          spending: this.spend(turn, data),
        });
        break;
      case 'LlmInterrupted':
        this.end(`run ${data.run_id}`, at, { outcome: 'interrupted' });
        break;
      case 'LlmUsage': {
        const { agent, model, reason } = data;
        const spending = this.spend(turn, data);
        turn.spans.push({
          kind: 'model',
          agent,
          label: withoutProvider(model),
          start: at,
          end: at,
          outcome: reason,
          spending,
        });
        break;
      }
      case 'StepComplete':
        this.end(`run ${data.run_id}`, at, { outcome: 'no reply' });
        break;
      case 'ApprovalRequested':
        this.callOfApproval.set(data.approval_id, data.call_id);
        begin(data.call_id, 'approval', data.agent, data.preview.title);
        break;
      case 'ApprovalAnswered':
        this.end(this.callOfApproval.get(data.approval_id) ?? '', at, {
          outcome: `${ANSWERS[data.decision]} by ${data.by}`,
        });
        break;
      case 'ToolCalling':
        this.dropUnmade(turn, data.run_id);
        begin(data.call_id, 'tool', data.agent, data.preview?.title ?? data.tool_name);
        break;
      case 'ToolResult':
        this.end(data.call_id, at, { outcome: data.status === 'ok' ? undefined : data.status });
        break;
      case 'AgentComplete':
        for (const key of this.open.keys()) this.end(key, at);
        turn.end = at;
        break;
    }
  }

  private end(key: string, end: number, more: Partial<Span> = {}): void {
    Object.assign(this.open.get(key) ?? {}, { end }, more);
    this.open.delete(key);
  }

  /** A step whose call was the user's own asked no model. */
  private dropUnmade(turn: Turn, runId: string): void {
    const unmade = this.open.get(`run ${runId}`);
    if (!unmade) return;
    this.open.delete(`run ${runId}`);
    turn.spans.splice(turn.spans.indexOf(unmade), 1);
  }

  private spend(turn: Turn, data: FrameOf<'LlmUsage' | 'LlmComplete'>['data']): Spending {
    const own = nothingSpent();
    for (const spending of [own, turn.spending, this.spending]) {
      spending.modelCalls++;
      spending.unpricedCalls += data.priced ? 0 : 1;
      spending.inputTokens += data.input_tokens;
      spending.outputTokens += data.output_tokens;
      spending.cost += data.cost;
    }
    return own;
  }
}

const ANSWERS = { allow: 'approved', reject: 'rejected', edit: 'edited' };

function nothingSpent(): Spending {
  return { modelCalls: 0, unpricedCalls: 0, inputTokens: 0, outputTokens: 0, cost: 0 };
}

function withoutProvider(model: string): string {
  return model.slice(model.indexOf('/') + 1);
}
