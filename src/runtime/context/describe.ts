import { counted } from '../text.js';
import type { ContextCompacted } from './compaction.js';

/** One line for a person. */
export function describeCompaction({
  runId,
  agent,
  before,
  after,
  trimmed,
  replaced,
  failure,
}: ContextCompacted): string {
  const whose = runId ? `${agent}'s context` : 'the conversation';
  const sizes = `about ${before.toLocaleString('en-US')} → ${counted(after, 'token')}`;
  if (!replaced) return `Trimmed ${counted(trimmed.length, 'result')} in ${whose}: ${sizes}.`;
  return `Compacted ${whose}: ${sizes}.${failure ? ` An extract stands in for the summary: ${failure}` : ''}`;
}
