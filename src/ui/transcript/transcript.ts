import { describeCompaction } from '../../runtime/context/describe.js';
import type { Chart } from '../../runtime/display.js';
import type { Outcome, SessionEvent } from '../../runtime/events.js';
import { memoryNotes } from '../../runtime/memory.js';
import { isOneCall } from '../../runtime/state.js';
import { oneLine, plainText } from '../../runtime/text.js';
import { hang, truncate } from '../text/rows.js';
import { style } from '../text/style.js';
import { chartRows } from './item-rows.js';
import type { Item, PlanItem, ReplyItem, ToolItem } from './items.js';

type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;

const LIVE_OUTPUT_KEPT = 8000;
/** Characters of results and diffs that stay expandable. The journal keeps the rest. */
const DETAIL_KEPT = 4_000_000;
const DETAIL_DROPPED = 'No longer kept on screen. /export writes the whole session.';

/** A session's events as the things that a person reads. */
export class Transcript {
  readonly items: Item[] = [];
  readonly charts: Chart[] = [];
  latestPlan: PlanItem | undefined;
  private readonly replies = new Map<string, { item: ReplyItem; unshown: string }>();
  private readonly calls = new Map<string, { item: ToolItem; startedAt?: number }>();
  private readonly plans = new Map<string, PlanItem>();
  private readonly speakers = new Map<string, string | undefined>();
  private readonly said = new Set<string>();
  private readonly detailed: ToolItem[] = [];
  private detailSize = 0;
  private direct = false;
  private unconfirmed: Item | undefined;

  add<Added extends Item>(item: Added): Added {
    this.items.push(item);
    return item;
  }

  /** Shows a message at once, before the session has stored it. */
  expect(text: string): void {
    this.unconfirmed = this.add({ kind: 'user', text });
  }

  /** Stops expecting the message. True if no turn began with it. */
  withdraw(): boolean {
    const unsent = this.unconfirmed !== undefined;
    this.unconfirmed = undefined;
    return unsent;
  }

  /** Streamed text is held until this is called, so that a key never waits for Markdown. */
  showStreamed(): void {
    for (const reply of this.replies.values()) {
      if (reply.unshown) change(reply.item, { text: reply.item.text + reply.unshown });
      reply.unshown = '';
    }
  }

  hear(event: SessionEvent): void {
    switch (event.type) {
      case 'turn_started':
        this.direct = isOneCall(event.call);
        if (this.unconfirmed) change(this.unconfirmed, { text: event.text });
        else this.add({ kind: 'user', text: event.text });
        this.unconfirmed = undefined;
        this.addNotes(memoryNotes(event));
        return;
      case 'memories_saved':
        this.addNotes(memoryNotes(event));
        return;
      case 'context_compacted':
        this.add({
          kind: 'notice',
          tone: event.failure ? 'warning' : 'info',
          text: describeCompaction(event),
        });
        return;
      case 'text_delta':
        this.replyOf(event.runId).unshown += event.text;
        return;
      case 'model_started':
      case 'reply_discarded':
        this.endReply(event.runId, '');
        return;
      case 'model_replied':
        this.endReply(event.runId, event.message.text);
        for (const { id } of event.message.calls) this.speakers.set(id, this.speakers.get(event.runId));
        return;
      case 'reply_interrupted':
        this.endReply(event.runId, event.text);
        return;
      case 'approval_requested':
        this.updateCall(event.approval.callId, { preview: event.approval.preview, status: 'waiting' });
        return;
      case 'tool_started':
        if (event.tool === 'plan' && !this.calls.has(event.callId)) return;
        this.updateCall(event.callId, { preview: event.preview, status: 'running' }).startedAt = event.at;
        return;
      case 'tool_progress': {
        const item = event.kind === 'output' && this.calls.get(event.callId)?.item;
        if (item) change(item, { output: (item.output + event.text).slice(-LIVE_OUTPUT_KEPT) });
        return;
      }
      case 'tool_finished':
        this.finishCall(event);
        if (event.display) this.addChart(event.display.chart);
        return;
      case 'plan_started': {
        const steps = event.steps.map((step) => ({ ...step, status: 'pending' as const }));
        this.latestPlan = this.add({ kind: 'plan', steps, assumptions: event.assumptions });
        this.plans.set(event.callId, this.latestPlan);
        return;
      }
      case 'step_started': {
        this.updateStep(event, { status: 'running' });
        this.addNotes(memoryNotes(event));
        const steps = this.plans.get(event.callId)?.steps ?? [];
        const role = steps.find(({ id, prompt }) => prompt && id === event.stepId);
        if (steps.length !== 1) this.speakers.set(event.runId, role?.id ?? event.agent);
        return;
      }
      case 'step_finished':
        this.updateStep(event, { status: event.outcome.status, reason: event.outcome.text });
        return;
      case 'warning':
        this.add({ kind: 'notice', tone: 'warning', text: event.text });
        return;
      case 'turn_finished':
        this.finishTurn(event.outcome);
        return;
      default:
    }
  }

  private addNotes(notes: string[]): void {
    if (notes.length === 0) return;
    const rows = (width: number): string[] =>
      notes.map((note) => style.dim(truncate(`  ${oneLine(note)}`, width)));
    this.add({ kind: 'custom', rows });
  }

  private replyOf(runId: string): { item: ReplyItem; unshown: string } {
    const reply = this.replies.get(runId) ?? {
      item: this.add({ kind: 'reply', text: '', speaker: this.speakers.get(runId), streaming: true }),
      unshown: '',
    };
    this.replies.set(runId, reply);
    return reply;
  }

  /** An attempt that came to nothing ends with no text, and so takes no rows. */
  private endReply(runId: string, text: string): void {
    if (text === '' && !this.replies.has(runId)) return;
    change(this.replyOf(runId).item, { text, streaming: false });
    this.replies.delete(runId);
    this.said.add(text);
  }

  private updateCall(
    callId: string,
    update: Pick<ToolItem, 'preview' | 'status'>,
  ): { item: ToolItem; startedAt?: number } {
    const call = this.calls.get(callId) ?? {
      item: this.add({ kind: 'tool', ...update, output: '', speaker: this.speakers.get(callId) }),
    };
    change(call.item, update);
    this.calls.set(callId, call);
    return call;
  }

  private finishCall({ callId, tool, status, text, at }: EventOf<'tool_finished'>): void {
    // A plan that ran is told by its checklist.
    if (this.plans.has(callId) && !this.calls.has(callId)) return;
    const preview = this.calls.get(callId)?.item.preview ?? { title: tool };
    const { item, startedAt = at } = this.updateCall(callId, { preview, status });
    // A direct call's result is the turn's answer, which is shown whole.
    change(item, { output: this.direct ? '' : text, seconds: Math.floor((at - startedAt) / 1000) });
    this.calls.delete(callId);
    this.detailed.push(item);
    this.detailSize += sizeOf(item);
    while (this.detailSize > DETAIL_KEPT && this.detailed.length > 1) this.dropOldestDetail();
  }

  private addChart(chart: Chart): void {
    const number = this.charts.push(chart);
    this.add({ kind: 'custom', rows: (width) => chartRows(chart, number, width) });
  }

  private dropOldestDetail(): void {
    const item = this.detailed.shift();
    if (!item) return;
    this.detailSize -= sizeOf(item);
    change(item, { preview: { title: item.preview.title }, output: DETAIL_DROPPED });
  }

  private updateStep(
    { callId, stepId }: { callId: string; stepId: string },
    update: Partial<PlanItem['steps'][number]>,
  ): void {
    const plan = this.plans.get(callId);
    if (!plan) return;
    change(plan, { steps: plan.steps.map((step) => (step.id === stepId ? { ...step, ...update } : step)) });
  }

  private finishTurn({ status, text }: Outcome): void {
    for (const runId of this.replies.keys()) this.endReply(runId, '');
    if (status !== 'done') {
      this.add({ kind: 'notice', tone: status === 'cancelled' ? 'info' : 'error', text });
    } else if (this.direct) {
      this.add({ kind: 'custom', rows: (width) => hang('  ', plainText(text).trimEnd(), width) });
    } else if (!this.said.has(text)) this.add({ kind: 'reply', text });
    for (const ofTurn of [this.plans, this.speakers, this.said]) ofTurn.clear();
  }
}

export function change<Changed extends Item>(item: Changed, update: Partial<Changed>): void {
  Object.assign(item, update, { revision: (item.revision ?? 0) + 1 });
}

function sizeOf({ output, preview }: ToolItem): number {
  return output.length + (preview.detail?.text.length ?? 0);
}
