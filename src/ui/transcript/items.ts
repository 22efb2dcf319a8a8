import type { CallStatus, PlanStep, StepOutcome } from '../../runtime/events.js';
import type { Preview } from '../../runtime/preview.js';

export type Tone = 'info' | 'warning' | 'error';

export interface ReplyItem {
  kind: 'reply';
  /** Markdown. */
  text: string;
  /** Named only when several agents could be speaking. */
  speaker?: string | undefined;
  streaming?: boolean;
}

export interface ToolItem {
  kind: 'tool';
  preview: Pick<Preview, 'title' | 'summary' | 'detail'>;
  status: CallStatus | 'waiting' | 'running';
  /** The end of the live output, and then the result. */
  output: string;
  speaker?: string | undefined;
  seconds?: number;
}

export interface PlanItem {
  kind: 'plan';
  steps: (PlanStep & { status: StepOutcome['status'] | 'pending' | 'running'; reason?: string })[];
  assumptions: string[];
}

/** A longer message is a paste, which would bury the conversation. */
const LONGEST_UNFOLDED = 3000;

interface Shown {
  /** Rises with each change, so that rows are laid out again only then. */
  revision?: number;
  /** Expanded while the others are folded, or the reverse. */
  toggled?: boolean;
}

export type Item = Shown &
  (
    | { kind: 'user'; text: string }
    | { kind: 'notice'; tone: Tone; text: string }
    /** Armature's own output, which lays itself out. */
    | { kind: 'custom'; rows(width: number): string[] }
    | ReplyItem
    | ToolItem
    | PlanItem
  );

export function isFoldable(item: Item): boolean {
  return item.kind === 'tool' || (item.kind === 'user' && item.text.length > LONGEST_UNFOLDED);
}

export function isSettled(item: Item): boolean {
  if (item.kind === 'reply') return !item.streaming;
  if (item.kind === 'tool') return !isOpen(item.status);
  return item.kind !== 'plan' || !item.steps.some(({ status }) => isOpen(status));
}

function isOpen(status: string): boolean {
  return status === 'pending' || status === 'waiting' || status === 'running';
}
