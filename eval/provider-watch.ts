import type { SessionEvent } from '../src/runtime/events.js';

/** A model that fills its own context has failed by itself. */
const OWN_FAULT = /conversation is too long|request does not fit/i;

export class ProviderFailure extends Error {
  override readonly name = 'ProviderFailure';
}

/** Tells a provider that gave no reply from a model that gave a bad one. The runtime reports both as a failed run. */
export class ProviderWatch {
  private readonly controller = new AbortController();
  readonly failed = this.controller.signal;
  /** The runs whose latest request has had no reply. */
  private readonly unanswered = new Set<string>();
  private readonly retrying = new Map<string, string>();
  private root = '';

  hear(event: SessionEvent): void {
    switch (event.type) {
      case 'turn_started':
        // A model that cannot even be opened fails before any request.
        this.root = event.runId;
        this.unanswered.add(event.runId);
        break;
      case 'model_started':
        this.unanswered.add(event.runId);
        break;
      case 'retry_scheduled':
        this.retrying.set(event.runId, event.reason);
        break;
      case 'model_replied':
      case 'reply_discarded':
        this.unanswered.delete(event.runId);
        this.retrying.delete(event.runId);
        break;
      case 'step_finished':
      case 'turn_finished': {
        const run = event.type === 'step_finished' ? `${event.callId}.${event.stepId}` : this.root;
        const { status, text } = event.outcome;
        const cause = status === 'failed' ? text : this.retrying.get(run);
        if (cause && this.unanswered.has(run) && !OWN_FAULT.test(cause)) {
          this.controller.abort(new ProviderFailure(cause));
        }
      }
    }
  }
}
