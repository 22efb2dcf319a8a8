import { chalkStderr as style } from 'chalk';
import { describeCompaction } from '../runtime/context/describe.js';
import type { CallStatus, SessionEvent } from '../runtime/events.js';
import type { Listener } from '../runtime/journal.js';
import { memoryNotes } from '../runtime/memory.js';
import type { Preview } from '../runtime/preview.js';
import { oneLine, plainText, visibleText } from '../runtime/text.js';
import type { CommonOptions } from './options.js';
import type { Progress } from './progress.js';

const PREVIEW_WIDTH = 200;
const MARKS: Record<CallStatus, string> = {
  ok: style.green('✓'),
  invalid: style.red('✗'),
  failed: style.red('✗'),
  rejected: style.yellow('✗'),
  cancelled: style.yellow('–'),
};

export function jsonReporter(event: SessionEvent): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

/** Tells the story of a turn on stderr, and leaves stdout to its answer. */
export function textReporter(
  progress: Progress,
  level: CommonOptions['logLevel'],
  direct: () => boolean,
): Listener {
  const chatty = level === 'info' || level === 'debug';
  const tell = (line: string): void => {
    if (chatty) progress.print(line);
  };
  const warn = (text: string): void => {
    if (level !== 'error') progress.print(style.yellow(`! ${plainText(text)}`));
  };
  const asked = new Set<string>();

  return (event) => {
    switch (event.type) {
      case 'turn_started':
      case 'step_started':
      case 'memories_saved':
        for (const note of memoryNotes(event)) tell(style.dim(brief(note)));
        return;
      case 'model_started':
        if (chatty) progress.showIfLive(`${event.agent} is thinking`);
        return;
      case 'model_status':
        if (chatty) progress.show(event.text);
        return;
      case 'summary_started':
        if (chatty) progress.showIfLive(`${event.agent} is summarising`);
        return;
      case 'context_compacted':
        if (event.failure) warn(describeCompaction(event));
        else tell(style.dim(brief(describeCompaction(event))));
        return;
      case 'plan_started':
        tell(style.bold('Plan'));
        for (const { id, agent, task } of event.steps) tell(`  ${brief(id)}. ${agent}: ${brief(task)}`);
        for (const assumption of event.assumptions) tell(style.dim(`  Assumed: ${brief(assumption)}`));
        return;
      case 'step_finished': {
        const { status, text } = event.outcome;
        if (status === 'done') tell(`${MARKS.ok} Step ${brief(event.stepId)}`);
        else tell(`${MARKS.failed} Step ${brief(event.stepId)} ${status}: ${brief(text)}`);
        return;
      }
      case 'approval_answered':
        asked.add(event.callId);
        return;
      case 'tool_started':
        if (event.tool !== 'plan' && !direct()) tell(describeStart(event.preview, !asked.has(event.callId)));
        return;
      case 'tool_progress':
        if (chatty && event.kind === 'status') progress.show(event.text);
        return;
      case 'tool_finished':
        // A direct call's result is the answer, which is printed whole.
        if (direct() || (event.tool === 'plan' && event.status !== 'invalid')) return;
        tell(
          `  ${MARKS[event.status]} ${style.dim(level === 'debug' ? plainText(event.text) : brief(event.text))}`,
        );
        return;
      case 'retry_scheduled':
        warn(`${event.reason} Trying again in ${Math.ceil((event.until - event.at) / 1000)} s.`);
        return;
      case 'reply_discarded':
        warn(`${event.model} ${event.reason}.`);
        return;
      case 'warning':
        warn(event.text);
        return;
      default:
    }
  };
}

function describeStart({ title, summary = [], detail }: Preview, withSummary: boolean): string {
  const command = detail?.kind === 'command' ? `: ${brief(visibleText(detail.text))}` : '';
  const lines = withSummary ? summary.map((line) => style.dim(`  ${brief(line)}`)) : [];
  return [`${style.cyan('›')} ${brief(title)}${command}`, ...lines].join('\n');
}

function brief(text: string): string {
  return oneLine(text, PREVIEW_WIDTH);
}
