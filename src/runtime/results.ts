import { hash } from 'node:crypto';
import { InputError, messageOf } from './errors.js';
import type { CallStatus, JournalEvent, Refusal } from './events.js';
import { fitOutput, RESULT_LIMIT } from './long-output.js';
import type { ToolCall } from './model.js';
import { mapText, secretsIn } from './secrets.js';
import type { CallState } from './state.js';
import type { ToolOutput } from './tool.js';
import type { TurnContext } from './turn.js';

const REPEATS_THAT_DRAW_A_WARNING = 3;
export const REPEATS_THAT_END_A_RUN = 5;

/** Records a call's one result: without secrets, cut to size, and with a warning if the agent is going in circles. */
export async function finishCall(
  { journal, runtime }: TurnContext,
  { call, run, editedArgs, effect }: CallState,
  status: CallStatus,
  output: ToolOutput,
  refusal?: Refusal,
): Promise<void> {
  const { mask } = secretsIn(runtime, output.folder ?? journal.state.folder);
  const whole = mask(output.text) || '(no output)';
  // A lone call cannot repeat itself.
  const digest = run.direct ? undefined : digestOf(call, whole);
  const fitted = whole.length > RESULT_LIMIT ? await fitOutput(journal, call.id, whole) : whole;
  const count = ((digest && run.repeats.get(digest)) || 0) + 1;

  const paragraphs = [fitted];
  const events: JournalEvent[] = [];
  if (editedArgs !== undefined)
    paragraphs.unshift(`The user changed the arguments to ${JSON.stringify(editedArgs)}.`);
  if (count >= REPEATS_THAT_DRAW_A_WARNING) {
    paragraphs.push(
      `Warning: you have made this identical call ${count} times with the same result. Do something else; at ${REPEATS_THAT_END_A_RUN} you are stopped.`,
    );
  }
  if (count === REPEATS_THAT_DRAW_A_WARNING) {
    events.push({ type: 'warning', text: `${run.agent} is repeating the same ${call.name} call.` });
  }
  if (output.folder) events.push({ type: 'folder_changed', folder: output.folder });

  const text = paragraphs.join('\n\n');
  journal.appendSoon(
    {
      type: 'tool_finished',
      callId: call.id,
      tool: call.name,
      status,
      text,
      digest,
      answer: mapText(output.answer, mask),
      display: mapText(output.display, mask),
      refusal,
    },
    ...events,
  );
  // A lone call that only read is stored with what follows it: its node's update, or the turn's end.
  if (effect || !run.direct) await journal.flush();
}

export function failCall(turn: TurnContext, open: CallState, error: unknown): Promise<void> {
  return finishCall(turn, open, error instanceof InputError ? 'invalid' : 'failed', {
    text: messageOf(error),
  });
}

function digestOf({ name, args }: ToolCall, result: string): string {
  // Joined to the rest, a huge result would be copied twice.
  return hash('sha1', `${name}\0${canonicalJson(args)}\0${hash('sha1', result)}`, 'base64url').slice(0, 12);
}

/** Models vary the order of keys between calls that are otherwise the same. */
function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}
