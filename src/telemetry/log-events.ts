import type { SessionEvent } from '../runtime/events.js';
import type { Log } from './log.js';

/** Says what happened, and leaves what was said to the journal: a log outlasts a deleted session. */
export function logEvent(log: Log, event: SessionEvent): void {
  const line = lineOf(event);
  if (line) log[line[0]](event.type, { session: event.sessionId, ...line[1] });
}

function lineOf(event: SessionEvent): [level: keyof Log, fields: object] | undefined {
  switch (event.type) {
    case 'turn_started':
      return ['info', { run: event.runId, agent: event.agent, tool: event.call?.name }];
    case 'turn_finished': {
      const { status, text } = event.outcome;
      return status === 'failed'
        ? ['error', { status, cause: text.split('\n', 1)[0] }]
        : ['info', { status }];
    }
    case 'step_started':
      return ['info', { run: event.runId, agent: event.agent }];
    case 'step_finished':
      return ['info', { run: `${event.callId}.${event.stepId}`, status: event.outcome.status }];
    case 'approval_requested':
      return ['info', { call: event.approval.callId, tool: event.approval.tool }];
    case 'approval_answered':
      return ['info', { call: event.callId, decision: event.answer.decision, by: event.by }];
    case 'context_compacted': {
      const { agent, before, after, failure } = event;
      return ['info', { agent, before, after, failure }];
    }
    case 'model_replied':
    case 'model_consulted': {
      const { agent, model, usage, cost, cached } = event;
      return ['debug', { agent, model, usage, cost, cached }];
    }
    case 'tool_finished': {
      const { callId: call, tool, status } = event;
      return [status === 'ok' ? 'debug' : 'info', { call, tool, status }];
    }
    case 'retry_scheduled':
    case 'reply_discarded':
      return ['warn', { run: event.runId, reason: event.reason }];
    case 'warning':
      return ['warn', { text: event.text }];
    default:
      return undefined;
  }
}
