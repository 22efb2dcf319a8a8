import { randomUUID } from 'node:crypto';
import type { Attributes } from '@opentelemetry/api';
import type { SessionEvent, StepOutcome } from '../runtime/events.js';
import type { ToolCall } from '../runtime/model.js';
import {
  contentOf,
  modelAttributes,
  replyMessage,
  resultMessage,
  spendAttributes,
  textMessage,
} from './attributes.js';
import type { TracingOptions } from './tracing.js';

type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;

const ROOT = 'turn';

interface OpenSpan {
  /** Unique in its turn. */
  key: string;
  parent?: string;
  name: string;
  /** A call to another service. */
  remote?: boolean;
  start: number;
  attributes: Attributes;
  events: { name: string; at: number; attributes: Attributes }[];
  /** By attribute. Rendered only if the span is sent with content. */
  content: Record<string, unknown>;
}

interface Failure {
  type: string;
  message?: string | undefined;
}

export interface EndedSpan extends Omit<OpenSpan, 'content'> {
  /** Names the trace. */
  turn: string;
  end: number;
  failure?: Failure | undefined;
}

/**
 * One session's events as spans. A span is sent by the process that sees it end. Replayed events
 * open spans and send none, so that a resumed turn knows what began before.
 */
export class SessionSpans {
  private folder = '';
  private turn = '';
  private rootRun = '';
  private now = { at: 0, sessionId: '', replayed: false };
  /** The run that a summary is being written for. */
  private summarising: string | undefined;
  private readonly open = new Map<string, OpenSpan>();
  private readonly callers = new Map<string, string>();
  private readonly nodeRuns = new Map<string, string>();
  /** By run: what its model has not read yet. */
  private readonly unread = new Map<string, object[]>();

  constructor(
    private readonly options: Pick<TracingOptions, 'content' | 'redact'>,
    private readonly send: (span: EndedSpan) => void,
  ) {}

  hear(event: SessionEvent, replayed: boolean): void {
    this.now = { at: event.at, sessionId: event.sessionId, replayed };
    switch (event.type) {
      case 'session_started':
      case 'folder_changed':
        this.folder = event.folder;
        return;
      case 'turn_started':
        this.startTurn(event);
        return;
      case 'turn_finished':
        this.finishTurn(event.outcome);
        return;
      case 'step_started':
        this.startAgent(event.runId, event.agent, `tool ${event.callId}`, event.input);
        return;
      case 'step_finished':
        this.endAgent(`${event.callId}.${event.stepId}`, event.outcome);
        return;
      case 'run_started':
        this.nodeRuns.set(event.node, event.runId);
        if (event.call) this.startTool(event.runId, event.call);
        else this.startAgent(event.runId, event.agent, ROOT, event.input ?? '');
        return;
      case 'graph_started':
        // The root span stands for the graph.
        this.open.delete(`tool ${event.callId}`);
        return;
      case 'node_finished':
        this.endAgent(this.nodeRuns.get(event.node) ?? '', {
          status: 'done',
          text: JSON.stringify(event.update),
        });
        return;
      case 'model_started':
        this.startModel(event);
        return;
      case 'model_replied':
        this.endModel(event);
        return;
      case 'reply_discarded':
        this.end(`model ${event.runId}`, spendAttributes(event), {
          type: 'unusable_reply',
          message: event.reason,
        });
        return;
      case 'retry_scheduled':
        this.end(`model ${event.runId}`, {}, { type: 'model_error', message: event.reason });
        return;
      case 'summary_started':
        this.summarising = event.runId;
        return;
      case 'model_consulted':
        this.consult(event);
        return;
      case 'context_compacted':
        this.summarising = undefined;
        this.note(`agent ${event.runId ?? this.rootRun}`, event.type, {
          before: event.before,
          after: event.after,
        });
        return;
      case 'approval_requested':
        this.note(`tool ${event.approval.callId}`, event.type, { risk: event.approval.preview.risk });
        return;
      case 'approval_answered':
        this.note(`tool ${event.callId}`, event.type, { decision: event.answer.decision });
        return;
      case 'tool_started':
        this.note(`tool ${event.callId}`, event.type, {});
        return;
      case 'tool_finished':
        this.endTool(event);
        return;
      default:
    }
  }

  private startTurn({ sessionId, runId, agent, text, call, at }: EventOf<'turn_started'>): void {
    this.turn = `${sessionId} ${runId} ${at}`;
    this.rootRun = runId;
    this.begin(ROOT, {
      name: 'invoke_workflow armature',
      attributes: { 'gen_ai.operation.name': 'invoke_workflow', 'gen_ai.workflow.name': 'armature' },
      content: { 'gen_ai.input.messages': [textMessage('user', text)] },
    });
    if (call) this.startTool(runId, call);
    else this.startAgent(runId, agent, ROOT, text);
  }

  private finishTurn(outcome: StepOutcome): void {
    this.endAgent(this.rootRun, outcome);
    for (const key of this.open.keys()) if (key !== ROOT) this.end(key, {}, { type: outcome.status });
    this.endWith(ROOT, outcome);
    this.callers.clear();
    this.unread.clear();
  }

  private startAgent(runId: string, agent: string, parent: string, input: string): void {
    const message = textMessage('user', input);
    this.unread.set(runId, [message]);
    this.begin(`agent ${runId}`, {
      parent,
      name: `invoke_agent ${agent}`,
      attributes: { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': agent },
      content: { 'gen_ai.input.messages': [message] },
    });
  }

  private endAgent(runId: string, outcome: StepOutcome): void {
    const type = outcome.status === 'cancelled' ? 'cancelled' : 'model_error';
    this.end(`model ${runId}`, {}, { type, message: outcome.text });
    this.endWith(`agent ${runId}`, outcome);
  }

  private endWith(key: string, { status, text }: StepOutcome): void {
    this.addContent(key, 'gen_ai.output.messages', [textMessage('assistant', text)]);
    this.end(
      key,
      { 'armature.status': status },
      status === 'done' ? undefined : { type: status, message: text },
    );
  }

  private startModel({ runId, agent, model }: EventOf<'model_started'>): void {
    // Only a request that was too long is followed by another with no event between.
    this.end(`model ${runId}`, {}, { type: 'context_overflow' });
    const { name, attributes } = modelAttributes(model);
    this.begin(`model ${runId}`, {
      key: randomUUID(),
      parent: `agent ${runId}`,
      name,
      remote: true,
      attributes: { ...attributes, 'gen_ai.agent.name': agent },
      content: { 'gen_ai.input.messages': this.unread.get(runId) },
    });
  }

  private endModel(event: EventOf<'model_replied'>): void {
    const { runId, message } = event;
    const reply = replyMessage(message);
    this.addContent(`model ${runId}`, 'gen_ai.output.messages', [reply]);
    this.end(`model ${runId}`, {
      ...spendAttributes(event),
      'gen_ai.response.finish_reasons': [reply.finish_reason],
    });
    this.unread.set(runId, []);
    for (const call of message.calls) this.startTool(runId, call);
  }

  /** The extractor's calls come after the turn has ended, and still join its trace. */
  private consult(event: EventOf<'model_consulted'>): void {
    const { name, attributes } = modelAttributes(event.model);
    const key = `consulted ${event.seq}`;
    this.begin(key, {
      parent: `agent ${this.summarising}`,
      name,
      remote: true,
      content: {},
      start: event.at - (event.milliseconds ?? 0),
      attributes: { ...attributes, 'gen_ai.agent.name': event.agent },
    });
    this.end(key, spendAttributes(event));
  }

  private startTool(runId: string, { id, name, args }: ToolCall): void {
    this.callers.set(id, runId);
    this.begin(`tool ${id}`, {
      parent: `agent ${runId}`,
      name: `execute_tool ${name}`,
      attributes: {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': name,
        'gen_ai.tool.call.id': id,
      },
      content: { 'gen_ai.tool.call.arguments': args },
    });
  }

  private endTool({ callId, status, text }: EventOf<'tool_finished'>): void {
    this.unread.get(this.callers.get(callId) ?? '')?.push(resultMessage(callId, text));
    this.addContent(`tool ${callId}`, 'gen_ai.tool.call.result', text);
    this.end(
      `tool ${callId}`,
      { 'armature.status': status },
      status === 'ok' ? undefined : { type: status, message: text },
    );
  }

  private begin(
    key: string,
    span: Pick<OpenSpan, 'name' | 'attributes' | 'content'> & Partial<OpenSpan>,
  ): void {
    const parent = span.parent && (this.open.has(span.parent) ? span.parent : ROOT);
    this.open.set(key, { key, start: this.now.at, events: [], ...span, parent });
  }

  private note(key: string, name: string, attributes: Attributes): void {
    this.open.get(key)?.events.push({ name, at: this.now.at, attributes });
  }

  private addContent(key: string, attribute: string, value: unknown): void {
    Object.assign(this.open.get(key)?.content ?? {}, { [attribute]: value });
  }

  private end(key: string, more: Attributes, failure?: Failure): void {
    const open = this.open.get(key);
    this.open.delete(key);
    if (!open || this.now.replayed) return;
    const { content, ...span } = open;
    const attributes: Attributes = {
      ...span.attributes,
      ...more,
      'gen_ai.conversation.id': this.now.sessionId,
    };
    for (const [name, value] of Object.entries(content)) attributes[name] = this.shown(value);
    // A failure's text can quote a file or a message, so it is content too.
    const told = failure && { type: failure.type, message: this.shown(failure.message) };
    this.send({ ...span, attributes, turn: this.turn, end: this.now.at, failure: told });
  }

  private shown(value: unknown): string | undefined {
    const { content, redact } = this.options;
    if (!content || value === undefined) return undefined;
    return contentOf(value, (text) => redact?.(text, this.folder) ?? text);
  }
}
