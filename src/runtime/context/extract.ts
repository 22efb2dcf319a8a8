import type { Message } from '../model.js';
import { isSummary } from './compaction.js';
import { BYTES_PER_TOKEN, estimateTokens } from './tokens.js';

const LONGEST_ENTRY = 8000;
const SHORTEST_ENTRY = 120;
/** The user's words are worth this many times the room of anything else. */
const USER_WEIGHT = 3;

export interface Entry {
  text: string;
  byUser: boolean;
}

/** The messages as plain text, so that any model can read them, with no rules about calls or signatures. */
export function entriesOf(messages: readonly Message[]): Entry[] {
  const entry = (text: string): Entry => ({ text, byUser: false });
  return messages.flatMap((message) => {
    if (isSummary(message)) return [];
    if (message.role === 'user') return { text: `User: ${message.text}`, byUser: true };
    if (message.role === 'results') {
      return message.results.map(({ text, isError }) => entry(`${isError ? 'Failure' : 'Result'}: ${text}`));
    }
    const calls = message.calls.map(({ name, args }) => entry(`Call: ${name} ${JSON.stringify(args)}`));
    return message.text ? [entry(`Assistant: ${message.text}`), ...calls] : calls;
  });
}

/** The entries within `budget` tokens: all are cut alike, and then the oldest go, the user's last. */
export function condense(entries: readonly Entry[], budget: number): string[] {
  let length = LONGEST_ENTRY * 2;
  let cut: (Entry & { tokens: number })[] = [];
  let excess: number;
  do {
    length = Math.max(SHORTEST_ENTRY, length / 2);
    const before = cut;
    cut = entries.map(({ text, byUser }, index) => {
      const kept = clip(text, byUser ? length * USER_WEIGHT : length);
      if (before[index]?.text === kept) return before[index];
      return { text: kept, byUser, tokens: estimateTokens(kept) };
    });
    excess = cut.reduce((sum, { tokens }) => sum + tokens, -budget);
  } while (excess > 0 && length > SHORTEST_ENTRY);

  const dropped = new Set<Entry>();
  const drop = (candidates: typeof cut, spare: number): void => {
    let left = candidates.reduce((sum, { tokens }) => sum + tokens, 0);
    for (const entry of candidates) {
      if (excess <= 0 || left <= spare) return;
      dropped.add(entry);
      excess -= entry.tokens;
      left -= entry.tokens;
    }
  };
  // Half the room stays with the latest work, or it would be done again.
  drop(
    cut.filter(({ byUser }) => !byUser),
    budget / 2,
  );
  drop(
    cut.filter(({ byUser }) => byUser),
    0,
  );
  return cut.flatMap((entry) => (dropped.has(entry) ? [] : entry.text));
}

/** Keeps the start and the end. */
export function clipToTokens(text: string, budget: number): string {
  let kept = text;
  for (let length = budget * BYTES_PER_TOKEN; estimateTokens(kept) > budget && length > 1; length *= 0.9) {
    kept = clip(text, length);
  }
  return kept;
}

function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.ceil(length / 2);
  return `${text.slice(0, half)} […] ${text.slice(-half)}`.toWellFormed();
}
