import { pieceNote } from '../long-output.js';
import type { Message, ToolResult } from '../model.js';
import type { TrimmedResult } from './compaction.js';
import { tokensOf } from './meter.js';
import { BYTES_PER_TOKEN, estimateTokens } from './tokens.js';

/** What stays of an old result, in characters. */
const STUB = 240;
const NOTE = /\n\[Trimmed to make room\.[^\n]*\]\n/g;

export interface Trimming {
  /** The characters that the run can read back at a time. Absent if it has no `read_output`. */
  piece: number | undefined;
}

/** Cuts the oldest large results down to stubs, until the messages fit `budget` or none is left. */
export function trimOldest(messages: readonly Message[], budget: number, how: Trimming): TrimmedResult[] {
  let excess = tokensOf(messages) - budget;
  const trimmed: TrimmedResult[] = [];
  for (const result of resultsIn(messages)) {
    if (excess <= 0) break;
    if (result.text.length <= 3 * STUB) continue;
    const stub = cutTo(result, STUB, how);
    excess -= estimateTokens(result) - estimateTokens(stub);
    trimmed.push(stub);
  }
  return trimmed;
}

/** Cuts the results of one step alike, and as little as will do. Nothing, if even stubs do not fit. */
export function trimEvenly(
  step: readonly Message[],
  budget: number,
  how: Trimming,
): TrimmedResult[] | undefined {
  const excess = tokensOf(step) - budget;
  if (excess <= 0) return [];
  const results = resultsIn(step);
  for (
    let length = Math.max(STUB, budget * BYTES_PER_TOKEN);
    ;
    length = Math.max(STUB, Math.floor(length * 0.8))
  ) {
    const long = results.filter(({ text }) => text.length > length + STUB);
    const trimmed = long.map((result) => cutTo(result, length, how));
    if (estimateTokens(long) - estimateTokens(trimmed) > excess) return trimmed;
    if (length === STUB) return undefined;
  }
}

export function resultsIn(messages: readonly Message[]): ToolResult[] {
  return messages.flatMap((message) => (message.role === 'results' ? message.results : []));
}

export function wholeId(callId: string): string {
  return `${callId}-whole`;
}

export function isTrimmed(result: ToolResult): result is TrimmedResult {
  return 'wholeLength' in result;
}

function cutTo(result: ToolResult, length: number, { piece }: Trimming): TrimmedResult {
  const wholeLength = isTrimmed(result) ? result.wholeLength : result.text.length;
  const text = isTrimmed(result) ? result.text.replace(NOTE, '\n') : result.text;
  const way = piece ? pieceNote(wholeId(result.callId), wholeLength, piece) : 'Ask for less at a time.';
  const head = Math.floor(length * 0.6);
  const kept = `${text.slice(0, head)}\n[Trimmed to make room. ${way}]\n${text.slice(head - length)}`;
  return { ...result, text: kept.toWellFormed(), wholeLength };
}
