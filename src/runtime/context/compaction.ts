import type { Message, ToolResult, UserMessage } from '../model.js';
import type { SessionState } from '../state.js';
import { forgetSize } from './meter.js';

/** A result that was cut to make room. */
export interface TrimmedResult extends ToolResult {
  /** Of the text as it was, which is stored beside the journal. */
  wholeLength: number;
}

/** Stands for the messages that were taken out. Its text holds the summary, and what must not be left to one. */
export interface SummaryMessage extends UserMessage {
  summary: string;
}

export interface ContextChange {
  trimmed: TrimmedResult[];
  /** The first `count` messages give way to `by`, but for the latest request if it is among them. */
  replaced?: { count: number; by: SummaryMessage };
}

export interface ContextCompacted extends ContextChange {
  type: 'context_compacted';
  /** Absent for the conversation, which outlasts its runs. */
  runId?: string | undefined;
  agent: string;
  /** Estimated tokens of a request. */
  before: number;
  after: number;
  contextLength?: number | undefined;
  /** Why no model wrote the summary, so that it is only an extract. */
  failure?: string | undefined;
  /** Of the summarising calls, which have events of their own. */
  cost: number;
}

export function isSummary(message: Message): message is SummaryMessage {
  return 'summary' in message;
}

export function latestRequestAt(messages: readonly Message[]): number {
  return messages.findLastIndex((message) => message.role === 'user' && !isSummary(message));
}

export function changed(messages: readonly Message[], { trimmed, replaced }: ContextChange): Message[] {
  const byCall = new Map(trimmed.map((result) => [result.callId, result]));
  const kept = messages.slice(replaced?.count).map((message) => {
    if (message.role !== 'results' || !message.results.some(({ callId }) => byCall.has(callId)))
      return message;
    return { ...message, results: message.results.map((result) => byCall.get(result.callId) ?? result) };
  });
  if (!replaced) return kept;
  const at = latestRequestAt(messages);
  // The request goes first, or a model would take the work done for it as still to do.
  return [...(at < replaced.count ? messages.slice(at, at + 1) : []), replaced.by, ...kept];
}

export function applyCompaction(state: SessionState, event: ContextCompacted): void {
  const messages = event.runId ? state.turn?.runs.get(event.runId)?.messages : state.conversation;
  if (!messages) throw new Error(`The journal refers to an unknown run ${event.runId}.`);
  // In place, since the root run and the conversation share the list.
  const next = changed(messages, event);
  messages.length = 0;
  for (const message of next) messages.push(message);
  forgetSize(messages);
  if (state.turn) state.turn.cost += event.cost;
}
