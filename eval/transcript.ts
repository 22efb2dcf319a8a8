import type { SessionEvent } from '../src/runtime/events.js';
import { plainText } from '../src/runtime/text.js';
import type { Case } from './case.js';
import type { Attempt } from './run-case.js';

/** The verdict, then all that each agent was told, said and called, as Markdown. */
export function transcriptOf({ id, kind }: Case, { faults, events }: Attempt): string {
  const heading = `# ${id} (${kind}): ${faults.length === 0 ? 'passed' : 'failed'}`;
  const parts = [heading, faults.map((fault) => `- ${fault}`).join('\n'), ...events.map(describeEvent)];
  return `${plainText(parts.filter(Boolean).join('\n\n'))}\n`;
}

export function describeEvent(event: SessionEvent): string {
  switch (event.type) {
    case 'turn_started':
      return `## User\n\n${fenced([event.context, event.text].filter(Boolean).join('\n\n'))}`;
    case 'step_started':
      return `### To ${event.agent}\n\n${fenced(event.input)}`;
    case 'model_replied': {
      const { agent, usage, message } = event;
      const calls = message.calls.map(({ name, args }) => `${name} ${JSON.stringify(args)}`);
      const said = [message.text.trim(), ...calls].filter(Boolean).join('\n');
      return `**${agent}** (${usage.input} tokens in, ${usage.output} out)\n\n${fenced(said)}`;
    }
    case 'reply_discarded':
      return `**${event.agent}** ${event.reason}, so the reply was discarded.`;
    case 'reply_interrupted':
      return `**${event.agent}** was interrupted\n\n${fenced(event.text)}`;
    case 'approval_answered':
      return event.answer.decision === 'edit' ? 'The user took the change without starting the app.' : '';
    case 'tool_finished':
      return `${event.tool}: ${event.status}\n\n${fenced(event.text)}`;
    case 'turn_finished':
      return `### Answer (${event.outcome.status})\n\n${fenced(event.outcome.text)}`;
    case 'warning':
      return `Warning: ${event.text}`;
    default:
      return '';
  }
}

function fenced(text: string): string {
  return `~~~~\n${text}\n~~~~`;
}
