import { oneLine } from '../runtime/text.js';
import type { Conversation } from './conversation.js';
import type { Size } from './terminal/terminal.js';
import { truncate } from './text/rows.js';
import { style } from './text/style.js';

const MOST_QUEUED_ROWS = 3;

/** Above the input: the work under way, a request that waits, and the queued messages. */
export function workRows(conversation: Conversation, { columns, rows }: Size): string[] {
  const { activity, approvals, queue, isWorking, workingSince } = conversation;
  const work = isWorking ? activity.rows(columns, workingSince).slice(0, Math.ceil(rows / 4)) : [];
  const asking = approvals
    .slice(0, 1)
    .map(({ preview }) => `${style.caution('?')} ${style.bold('tab')} to review: ${oneLine(preview.title)}`);
  const queued = queue.slice(-MOST_QUEUED_ROWS).map(({ text }) => style.dim(`  queued: ${oneLine(text)}`));
  return [...work, ...asking, ...queued].map((row) => truncate(row, columns));
}
