import type { Approval, Outcome, SessionEvent, Spend, StoredEvent } from '../../runtime/events.js';
import type { ToolCall } from '../../runtime/model.js';
import type { EventFrame, FrameOf, LiveFrame, WireApproval } from '../protocol.js';

type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;
type DataOf<Type extends (EventFrame | LiveFrame)['type']> = Omit<FrameOf<Type>['data'], 'timestamp'>;

interface Step {
  place: DataOf<'StepComplete'>;
  /** The ids of its calls that have no result. Unset until the model has replied. */
  calls?: Set<string>;
  /** Its tokens were heard from the first, so they can be passed on. */
  isStreaming?: boolean;
  /** A result has ended the run, so no model call follows. */
  isLast?: boolean;
}

interface Call extends ToolCall {
  place: Step['place'];
  startedAt?: number;
}

const EXIT_STATUS: Record<Outcome['status'], string> = {
  done: 'Submitted',
  limit: 'LimitsExceeded',
  failed: 'Error',
  cancelled: 'Cancelled',
};

/** Turns one session's events into frames. The numbered ones depend on nothing but the journal up to there. */
export class Narrator {
  /** The `seq` of the last event that was told. */
  lastEvent = 0;
  lastFrame = 0;
  startedAt = 0;
  model = '';
  isInTurn = false;
  readonly totals = { turns: 0, steps: 0, cost: 0, inputTokens: 0, outputTokens: 0 };
  /** The time of the last event. */
  at = 0;
  private told: EventFrame[] = [];
  /** The open step of each run. */
  private readonly steps = new Map<string, Step>();
  private readonly calls = new Map<string, Call>();
  private readonly waiting = new Map<string, WireApproval>();

  constructor(readonly sessionId: string) {}

  copy(): Narrator {
    return Object.assign(new Narrator(this.sessionId), structuredClone(this));
  }

  /** The oldest first. */
  get approvals(): WireApproval[] {
    return [...this.waiting.values()];
  }

  /** Events come in order. One that was told before gives no frames. */
  tell(event: StoredEvent): EventFrame[] {
    if (event.seq <= this.lastEvent) return [];
    this.lastEvent = event.seq;
    this.at = event.at;
    this.startedAt ||= event.at;
    this.narrate(event);
    return this.told.splice(0);
  }

  tellLive(event: Exclude<SessionEvent, StoredEvent>): LiveFrame | undefined {
    const frame = <Type extends LiveFrame['type']>(type: Type, data: DataOf<Type>): LiveFrame =>
      ({ type, session_id: this.sessionId, data: stamped(data, event.at) }) as LiveFrame;
    if (event.type === 'turn_paused') return frame('turn_paused', { approvals: this.approvals });
    if (event.type === 'tool_progress') {
      const call = this.calls.get(event.callId);
      if (!call) return undefined;
      return event.kind === 'status'
        ? frame('ToolProgress', ofCall(call, { label: event.text, status: 'running' as const }))
        : frame('ToolOutput', ofCall(call, { delta: event.text }));
    }
    const step = 'runId' in event ? this.steps.get(event.runId) : undefined;
    if (!step || step.calls) return undefined;
    switch (event.type) {
      case 'model_started':
        step.isStreaming = true;
        return frame('LlmStarted', inStep(step.place, { model: event.model }));
      case 'text_delta':
        return step.isStreaming ? tokenFrame(event, step.place) : undefined;
      case 'model_status':
        return frame('LlmStatus', inStep(step.place, { label: event.text }));
      case 'retry_scheduled':
        return frame('LlmRetry', inStep(step.place, { reason: event.reason, until: event.until / 1000 }));
      default:
        return undefined;
    }
  }

  /** Some live events went unheard. The rest of the replies under way is withheld, as it would have a hole. */
  missLive(): void {
    for (const step of this.steps.values()) step.isStreaming = false;
  }

  private narrate(event: StoredEvent): void {
    switch (event.type) {
      case 'turn_started':
        this.startTurn(event);
        break;
      case 'turn_finished':
        this.finishTurn(event.outcome);
        break;
      case 'model_replied':
        this.addReply(event);
        break;
      case 'reply_discarded':
        this.say('LlmUsage', { ...this.spend(event), agent: event.agent, reason: event.reason });
        break;
      case 'model_consulted':
        this.say('LlmUsage', { ...this.spend(event), agent: event.agent });
        break;
      case 'reply_interrupted':
        this.say('LlmInterrupted', inStep(this.stepOf(event).place, { content: event.text }));
        break;
      case 'approval_requested':
        this.request(event.approval);
        break;
      case 'approval_answered':
        this.addAnswer(event);
        break;
      case 'tool_started':
        this.startCall(this.callOf(event), { preview: event.preview });
        break;
      case 'tool_finished':
        this.finishCall(event);
        break;
      case 'plan_started':
        this.say('PlanStarted', {
          call_id: event.callId,
          steps: event.steps,
          assumptions: event.assumptions,
        });
        break;
      case 'step_started':
        this.say('PlanStepStarted', ofPlanStep(event, { run_id: event.runId, agent: event.agent }));
        this.stepOf(event);
        break;
      case 'step_finished': {
        const { status, text } = event.outcome;
        this.say('PlanStepComplete', ofPlanStep(event, { status, content: text }));
        break;
      }
      case 'warning':
        this.say('Warning', { message: event.text });
        break;
    }
  }

  private startTurn(event: EventOf<'turn_started'>): void {
    this.isInTurn = true;
    const turn_number = ++this.totals.turns;
    this.say('UserMessage', { content: event.text, session_id: this.sessionId, turn_number });
    this.say('AgentStarted', { task: event.text });
    const step = this.stepOf(event);
    if (!event.call) return;
    step.isLast = true;
    this.addCalls(step, [event.call]);
  }

  private finishTurn({ status, text }: Outcome): void {
    for (const step of this.steps.values()) this.finishStep(step);
    this.isInTurn = false;
    const { turns, steps, cost } = this.totals;
    const totals = { total_cost: cost, total_steps: steps };
    if (status === 'failed') this.say('AgentError', { error: text, step: steps, exception_type: '' });
    else if (status !== 'cancelled')
      this.say('TurnCompleteEvent', { content: text, turn_number: turns, ...totals });
    this.say('AgentComplete', { exit_status: EXIT_STATUS[status], submission: text, ...totals });
    if (status === 'cancelled') this.say('execution_cancelled', { message: text });
    else this.say('turn_complete', { content: text, session_id: this.sessionId, turn_count: turns, status });
  }

  /** Opens one if need be. The journal does not record a model call's start, so a step opens when it is due. */
  private stepOf({ runId, agent }: { runId: string; agent: string }): Step {
    const open = this.steps.get(runId);
    if (open) return open;
    const step = { place: { step: ++this.totals.steps, run_id: runId, agent } };
    this.steps.set(runId, step);
    this.say('StepStarted', inStep(step.place, { cost_so_far: this.totals.cost }));
    return step;
  }

  private finishStep({ place }: Step): void {
    this.steps.delete(place.run_id);
    this.say('StepComplete', inStep(place, {}));
  }

  private addReply(event: EventOf<'model_replied'>): void {
    const step = this.stepOf(event);
    const { text, calls } = event.message;
    this.model ||= event.model;
    const tool_calls = calls.map(({ id, name, args }) => ({
      call_id: id,
      tool_name: name,
      arguments: JSON.stringify(args),
    }));
    this.say('LlmComplete', inStep(step.place, { content: text, tool_calls, ...this.spend(event) }));
    if (calls.length > 0) this.addCalls(step, calls);
    else this.finishStep(step);
  }

  private addCalls(step: Step, calls: ToolCall[]): void {
    step.calls = new Set(calls.map(({ id }) => id));
    for (const { id, name, args } of calls) this.calls.set(id, { id, name, args, place: step.place });
  }

  /** A call that no reply made, such as a graph's, belongs to no run. */
  private callOf({ callId, tool }: { callId: string; tool: string }): Call {
    const place = { step: this.totals.steps, run_id: '', agent: '' };
    const call = this.calls.get(callId) ?? { id: callId, name: tool, args: {}, place };
    this.calls.set(callId, call);
    return call;
  }

  private startCall(call: Call, more: Pick<DataOf<'ToolCalling'>, 'preview'> = {}): void {
    call.startedAt = this.at;
    this.say('ToolCalling', ofCall(call, { arguments: call.args, ...more }));
  }

  private finishCall(event: EventOf<'tool_finished'>): void {
    const { callId, status, text, display, answer } = event;
    const call = this.callOf(event);
    // Clients pair each result with a start, even that of a call that was refused.
    if (call.startedAt === undefined) this.startCall(call);
    this.calls.delete(callId);
    this.waiting.delete(callId);
    const result = {
      output: text,
      returncode: status === 'ok' ? 0 : 1,
      status,
      duration_ms: this.at - (call.startedAt ?? this.at),
      ...(display && { display }),
    };
    this.say('ToolResult', ofCall(call, result));
    const step = this.steps.get(call.place.run_id);
    if (!step?.calls?.delete(callId)) return;
    step.isLast ||= answer !== undefined || status === 'cancelled';
    if (step.calls.size > 0) return;
    this.finishStep(step);
    if (!step.isLast) this.stepOf({ runId: step.place.run_id, agent: step.place.agent });
  }

  private request({ id, callId, agent, tool, args, preview, reason, repeat = false }: Approval): void {
    const ids = { approval_id: id, call_id: callId };
    const data = { ...ids, agent, tool_name: tool, arguments: args, preview, reason, repeat };
    this.callOf({ callId, tool }).args = args;
    this.waiting.set(callId, { ...data, timestamp: this.at / 1000 });
    this.say('ApprovalRequested', data);
  }

  private addAnswer({ approvalId, callId, answer, by }: EventOf<'approval_answered'>): void {
    this.waiting.delete(callId);
    this.say('ApprovalAnswered', { approval_id: approvalId, decision: answer.decision, by });
  }

  private spend({ model, usage, cost }: Spend): Omit<DataOf<'LlmUsage'>, 'agent'> {
    this.totals.cost += cost ?? 0;
    this.totals.inputTokens += usage.input;
    this.totals.outputTokens += usage.output;
    const { input: input_tokens, output: output_tokens } = usage;
    return { model, cost: cost ?? 0, priced: cost !== null, input_tokens, output_tokens };
  }

  private say<Type extends EventFrame['type']>(type: Type, data: DataOf<Type>): void {
    const seq = ++this.lastFrame;
    this.told.push({ type, session_id: this.sessionId, seq, data: stamped(data, this.at) } as EventFrame);
  }
}

/** The object itself, which must be the frame's own. */
function stamped(data: object & { timestamp?: number }, at: number): object {
  data.timestamp = at / 1000;
  return data;
}

/** Most frames are these, so each is built in one go. */
function tokenFrame(
  { sessionId, text, at }: EventOf<'text_delta'>,
  { step, run_id, agent }: Step['place'],
): FrameOf<'LlmToken'> {
  const data = { step, run_id, agent, delta: text, timestamp: at / 1000 };
  return { type: 'LlmToken', session_id: sessionId, data };
}

// The spreads come last: V8 builds an object that begins with one many times more slowly.
function inStep<More>({ step, run_id, agent }: Step['place'], more: More): Step['place'] & More {
  return { step, run_id, agent, ...more };
}

function ofCall<More>({ place, id, name }: Call, more: More): Omit<DataOf<'ToolOutput'>, 'delta'> & More {
  const { step, run_id, agent } = place;
  return { step, run_id, agent, call_id: id, tool_name: name, ...more };
}

function ofPlanStep<More>(
  { callId, stepId }: { callId: string; stepId: string },
  more: More,
): { call_id: string; step_id: string } & More {
  return { call_id: callId, step_id: stepId, ...more };
}
