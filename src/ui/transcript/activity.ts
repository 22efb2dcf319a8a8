import type { SessionEvent } from '../../runtime/events.js';
import { oneLine } from '../../runtime/text.js';
import { formatSeconds } from '../text/numbers.js';
import { truncate } from '../text/rows.js';
import { style } from '../text/style.js';
import { widthOf } from '../text/width.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const SUMMARISING = 'summarising';
export const SPINNER_MS = 100;

interface Doing {
  agent: string;
  what: string;
  since: number;
  retryAt?: number | undefined;
}

/** Who is doing what right now, and what the status bar says of the last request. */
export class Activity {
  agent = '';
  model: string | undefined;
  /** Tokens in the latest request and its reply. */
  context = 0;
  contextLength: number | undefined;
  /** By run for a model's work, by call for a tool's. */
  private readonly doing = new Map<string, Doing>();
  private readonly callers = new Map<string, string>();
  private readonly contextLengths = new Map<string, number | undefined>();

  hear(event: SessionEvent): void {
    switch (event.type) {
      case 'turn_started':
        this.agent = event.agent;
        this.doing.clear();
        return;
      case 'model_started':
        this.agent = event.agent;
        this.model = event.model;
        this.contextLengths.set(event.agent, event.contextLength);
        this.doing.set(event.runId, { agent: event.agent, what: 'thinking', since: event.at });
        return;
      case 'model_status':
        this.update(event.runId, { what: event.text });
        return;
      case 'summary_started':
        this.doing.set(event.runId, { agent: event.agent, what: SUMMARISING, since: event.at });
        return;
      case 'context_compacted':
        for (const [id, { agent, what }] of this.doing) {
          if (agent === event.agent && what === SUMMARISING) this.doing.delete(id);
        }
        this.context = event.after;
        this.contextLength = event.contextLength;
        return;
      case 'text_delta':
        this.update(event.runId, { what: 'writing' });
        return;
      case 'retry_scheduled':
        this.update(event.runId, { what: event.reason, retryAt: event.until });
        return;
      case 'model_replied':
        this.doing.delete(event.runId);
        if (!event.cached) this.context = event.usage.input + event.usage.output;
        this.contextLength = this.contextLengths.get(event.agent);
        for (const { id } of event.message.calls) this.callers.set(id, event.agent);
        return;
      case 'tool_started': {
        const agent = this.callers.get(event.callId) ?? this.agent;
        this.agent = agent;
        if (event.tool !== 'plan')
          this.doing.set(event.callId, { agent, what: event.preview.title, since: event.at });
        return;
      }
      case 'tool_progress':
        if (event.kind !== 'status') return;
        // A long preview tells of its progress before the call has started.
        if (!this.doing.has(event.callId))
          this.doing.set(event.callId, {
            agent: this.callers.get(event.callId) ?? this.agent,
            what: '',
            since: event.at,
          });
        this.update(event.callId, { what: event.text });
        return;
      case 'approval_requested':
        this.doing.delete(event.approval.callId);
        return;
      case 'tool_finished':
        this.doing.delete(event.callId);
        return;
      case 'step_finished':
        this.doing.delete(`${event.callId}.${event.stepId}`);
        return;
      case 'turn_finished':
        this.doing.clear();
        this.callers.clear();
        return;
      default:
    }
  }

  /** A row for each piece of work under way. `since` is when the turn's work began. */
  rows(width: number, since: number): string[] {
    const now = Date.now();
    const spinner = style.accent(SPINNER.charAt(Math.floor(now / SPINNER_MS) % SPINNER.length));
    const all: Doing[] =
      this.doing.size > 0 ? [...this.doing.values()] : [{ agent: '', what: 'working', since }];
    return all.map(({ agent, what, since, retryAt }) => {
      const time = retryAt
        ? `trying again in ${formatSeconds(Math.max(0, Math.ceil((retryAt - now) / 1000)))}`
        : formatSeconds(Math.floor((now - since) / 1000));
      const words = truncate(
        [agent, what]
          .filter(Boolean)
          .map((part) => oneLine(part))
          .join(' · '),
        width - widthOf(time) - 6,
      );
      return `${spinner} ${style.dim(`${words} · ${time}`)}`;
    });
  }

  private update(id: string, update: Partial<Doing>): void {
    const doing = this.doing.get(id);
    if (doing) Object.assign(doing, update);
  }
}
