import { storable } from '../database.js';
import type { EventFrame } from '../protocol.js';
import { contentOf } from '../sessions/notice.js';

/** The columns of `ss_agent_events` that are written, with the types in which they are sent. */
export const EVENT_COLUMNS = {
  created_at: 'timestamptz',
  turn_number: 'integer',
  step_number: 'integer',
  event_type: 'varchar',
  event_data: 'text',
  content: 'text',
  tool_name: 'varchar',
  tool_arguments: 'text',
  tool_output: 'text',
  tool_returncode: 'integer',
  duration_ms: 'real',
  cost: 'real',
  input_tokens: 'integer',
  output_tokens: 'integer',
  model_used: 'varchar',
} as const;

export type EventRow = Record<keyof typeof EVENT_COLUMNS, string | number | Date | undefined>;

/** `journalSeq` is kept in the row, so that the table itself says how far it has got. */
export function rowOf(frame: EventFrame, turn: number, journalSeq: number): EventRow {
  const { type, data, seq } = frame;
  const result = frame.type === 'ToolResult' ? frame.data : undefined;
  const spend = 'model' in data ? data : undefined;
  return {
    created_at: new Date(Math.round(data.timestamp * 1000)),
    turn_number: turn,
    step_number: 'step' in data ? data.step : undefined,
    event_type: type,
    event_data: JSON.stringify({ ...data, seq, journal_seq: journalSeq }),
    content: storable(contentOf(frame)),
    tool_name: storable('tool_name' in data ? data.tool_name : undefined),
    // Core parses these two as JSON when it reads a row.
    tool_arguments: 'arguments' in data ? JSON.stringify(data.arguments) : undefined,
    tool_output: result && JSON.stringify(result.output),
    tool_returncode: result?.returncode,
    duration_ms: result?.duration_ms,
    cost: spend?.cost,
    input_tokens: spend?.input_tokens,
    output_tokens: spend?.output_tokens,
    model_used: spend?.model,
  };
}
