import type { JournalEvent } from './events.js';
import { withInertTags } from './text.js';

export type RecallSubject = 'message' | 'task';

/** What lasts from one session to the next. */
export interface LongTermMemory {
  /** What bears on a message or a step's task. The turn waits for it, so it must be quick, and it never fails. */
  recall(text: string, folder: string, subject: RecallSubject): Promise<string[]>;
  /** Called after an answer with the user's own words. It never fails, and gives the events that tell what it did. */
  learn(words: string, folder: string, signal: AbortSignal): Promise<JournalEvent[]>;
}

/** Empty when there are none. */
export function memoriesBlock(memories: readonly string[]): string {
  if (memories.length === 0) return '';
  const lines = memories.map((text) => `- ${withInertTags(text, ['memories'])}`);
  return `<memories note="From earlier sessions. Use what helps; the request prevails.">\n${lines.join('\n')}\n</memories>`;
}

/** For a person: a line for each memory that joined a message or a step, or was saved or replaced after it. */
export function memoryNotes(
  event: Extract<JournalEvent, { type: 'turn_started' | 'step_started' | 'memories_saved' }>,
): string[] {
  if (event.type !== 'memories_saved') return event.memories?.map((text) => `Recalled: ${text}`) ?? [];
  return [
    ...event.saved.map((text) => `Remembered: ${text}`),
    ...event.replaced.map((text) => `In place of: ${text}`),
  ];
}
