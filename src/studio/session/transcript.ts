import type { Chart, Display } from '../../runtime/display.js';
import type { EventFrame, FrameOf, LiveFrame, WireApproval } from '../../server/protocol.js';

export interface ToolItem {
  kind: 'tool';
  name: string;
  status: FrameOf<'ToolResult'>['data']['status'] | 'running';
  preview: WireApproval['preview'] | undefined;
  arguments: unknown;
  output: string;
  progress?: string;
  milliseconds?: number;
  /** Who allowed or rejected it. */
  answeredBy: string | undefined;
}

export interface PlanItem {
  kind: 'plan';
  steps: (FrameOf<'PlanStarted'>['data']['steps'][number] & { status: string; result?: string })[];
  assumptions: string[];
}

export type Tone = 'info' | 'warning' | 'error';

export type Item =
  | { kind: 'user'; text: string }
  | { kind: 'reply'; text: string; agent?: string }
  | { kind: 'notice'; tone: Tone; text: string }
  | { kind: 'chart'; chart: Chart }
  | ToolItem
  | PlanItem;

const LIVE_OUTPUT_KEPT = 8000;

/** A session's frames as what a person reads. A changed item is a new object, so only it is drawn again. */
export class Transcript {
  readonly items: Item[] = [];
  /** By the id of their call. */
  readonly approvals = new Map<string, WireApproval>();
  isInTurn = false;
  /** What the turn is busy with. */
  activity = '';
  /** How the last turn ended, in its own words. */
  ending = '';
  /** Where the items that can still change are, by the id of their run or call. */
  private readonly replies = new Map<string, number>();
  private readonly calls = new Map<string, number>();
  private readonly plans = new Map<string, number>();
  private readonly answered = new Map<string, Pick<ToolItem, 'preview' | 'answeredBy'>>();
  private readonly said = new Set<string>();

  note(tone: Tone, text: string): void {
    this.items.push({ kind: 'notice', tone, text });
  }

  hear({ type, data }: EventFrame | LiveFrame): void {
    switch (type) {
      case 'UserMessage':
        this.isInTurn = true;
        this.items.push({ kind: 'user', text: data.content });
        break;
      case 'StepStarted':
        this.activity = `${data.agent} is working`;
        break;
      case 'LlmStatus':
        this.activity = data.label;
        break;
      case 'LlmRetry':
        this.activity = `Trying again: ${data.reason}`;
        break;
      case 'LlmStarted':
        this.activity = `${data.agent} is working`;
        this.write(data, () => '');
        break;
      case 'LlmToken':
        this.write(data, (text) => text + data.delta);
        break;
      case 'LlmComplete':
      case 'LlmInterrupted':
        this.write(data, () => data.content);
        this.replies.delete(data.run_id);
        this.said.add(data.content);
        break;
      case 'ApprovalRequested':
        this.approvals.set(data.call_id, data);
        this.answered.set(data.call_id, { preview: data.preview, answeredBy: undefined });
        break;
      case 'ApprovalAnswered':
        this.addAnswer(data);
        break;
      case 'ToolCalling':
        this.startCall(data);
        break;
      case 'ToolProgress':
        this.change<ToolItem>(this.calls.get(data.call_id), () => ({ progress: data.label }));
        break;
      case 'ToolOutput':
        this.change<ToolItem>(this.calls.get(data.call_id), ({ output }) => ({
          output: (output + data.delta).slice(-LIVE_OUTPUT_KEPT),
        }));
        break;
      case 'ToolResult':
        this.finishCall(data);
        break;
      case 'PlanStarted':
        this.startPlan(data);
        break;
      case 'PlanStepStarted':
        this.changeStep(data, { status: 'running' });
        break;
      case 'PlanStepComplete':
        this.changeStep(data, { status: data.status, result: data.content });
        break;
      case 'Warning':
        this.note('warning', data.message);
        break;
      case 'AgentComplete':
        this.finishTurn(data);
        break;
    }
  }

  private change<Changed extends Item>(
    at: number | undefined,
    update: (item: Changed) => Partial<Changed>,
  ): void {
    if (at === undefined) return;
    const item = this.items[at] as Changed;
    this.items[at] = { ...item, ...update(item) };
  }

  private write({ run_id, agent }: { run_id: string; agent: string }, edit: (text: string) => string): void {
    const at = this.replies.get(run_id);
    this.change<Item & { kind: 'reply' }>(at, ({ text }) => ({ text: edit(text) }));
    if (at === undefined && edit('')) {
      this.replies.set(run_id, this.items.push({ kind: 'reply', text: edit(''), agent }) - 1);
    }
  }

  private addAnswer({ approval_id, by }: FrameOf<'ApprovalAnswered'>['data']): void {
    const request = [...this.approvals.values()].find((each) => each.approval_id === approval_id);
    if (!request) return;
    this.approvals.delete(request.call_id);
    this.answered.set(request.call_id, { preview: request.preview, answeredBy: by });
  }

  /** A call that runs again after a crash keeps its place. */
  private startCall(data: FrameOf<'ToolCalling'>['data']): void {
    if (this.plans.has(data.call_id)) return;
    const asked = this.answered.get(data.call_id);
    const at = this.calls.get(data.call_id) ?? this.items.length;
    this.calls.set(data.call_id, at);
    this.items[at] = {
      kind: 'tool',
      name: data.tool_name,
      status: 'running',
      preview: data.preview ?? asked?.preview,
      arguments: data.arguments,
      output: '',
      answeredBy: asked?.answeredBy,
    };
  }

  private finishCall({ call_id, status, output, duration_ms, display }: FrameOf<'ToolResult'>['data']): void {
    this.change<ToolItem>(this.calls.get(call_id), () => ({ status, output, milliseconds: duration_ms }));
    for (const ofCall of [this.calls, this.approvals, this.answered]) ofCall.delete(call_id);
    if (display) this.items.push({ kind: 'chart', chart: (display as Display).chart });
  }

  /** A plan takes the place of the call that made it. */
  private startPlan({ call_id, steps, assumptions }: FrameOf<'PlanStarted'>['data']): void {
    const at = this.calls.get(call_id) ?? this.items.length;
    this.calls.delete(call_id);
    this.plans.set(call_id, at);
    this.items[at] = {
      kind: 'plan',
      steps: steps.map((step) => ({ ...step, status: 'pending' })),
      assumptions,
    };
  }

  private changeStep(
    { call_id, step_id }: { call_id: string; step_id: string },
    update: { status: string; result?: string },
  ): void {
    this.change<PlanItem>(this.plans.get(call_id), ({ steps }) => ({
      steps: steps.map((step) => (step.id === step_id ? { ...step, ...update } : step)),
    }));
  }

  private finishTurn({ exit_status, submission }: FrameOf<'AgentComplete'>['data']): void {
    for (const run_id of this.replies.keys()) this.write({ run_id, agent: '' }, () => '');
    if (exit_status !== 'Submitted') this.note(exit_status === 'Cancelled' ? 'info' : 'error', submission);
    else if (!this.said.has(submission)) this.items.push({ kind: 'reply', text: submission });
    for (const ofTurn of [this.replies, this.calls, this.plans, this.approvals, this.said]) ofTurn.clear();
    this.isInTurn = false;
    this.ending = submission;
  }
}
