import { estimateTokens } from '../runtime/context/tokens.js';
import type { Prompt, Turn } from './adapter.js';

const SHORTEST_RESULT = 200;

/**
 * The prompt within `budget` tokens, or undefined if it cannot be. The system text, the tools, the latest
 * request and the latest step stay. The oldest of the rest go first, a call always with its results.
 */
export function fitPrompt(prompt: Prompt, budget: number): Prompt | undefined {
  const steps = stepsOf(prompt.turns);
  const request = steps.findLastIndex(([turn]) => turn?.role === 'user');
  let excess = promptTokens(prompt) - budget;
  if (excess <= 0) return prompt;

  // An answer makes no sense without its question, so earlier exchanges go whole.
  let dropping = false;
  const kept = steps.filter((step, index) => {
    if (index === request || index === steps.length - 1) return true;
    dropping = excess > 0 || (dropping && index < request && step[0]?.role !== 'user');
    if (dropping) excess -= turnTokens(step);
    return !dropping;
  });
  let fitted = { ...prompt, turns: kept.flat() };
  for (let limit = budget * 3; promptTokens(fitted) > budget; limit = Math.floor(limit * 0.8)) {
    if (limit < SHORTEST_RESULT) return undefined;
    fitted = { ...prompt, turns: kept.flat().map((turn) => shorten(turn, limit)) };
  }
  return fitted;
}

export function promptTokens({ system, tools, turns }: Prompt): number {
  return estimateTokens([system, tools]) + turnTokens(turns);
}

function turnTokens(turns: Turn[]): number {
  // A result refers to its call, whose arguments are sent only once.
  const sent = (turn: Turn): unknown =>
    turn.role === 'results'
      ? turn.results.map(({ call, text }) => ({ id: call.id, name: call.name, text }))
      : turn;
  return turns.reduce((sum, turn) => sum + estimateTokens(sent(turn)), 0);
}

function stepsOf(turns: Turn[]): Turn[][] {
  const steps: Turn[][] = [];
  for (const turn of turns) {
    if (turn.role === 'results') steps.at(-1)?.push(turn);
    else steps.push([turn]);
  }
  return steps;
}

function shorten(turn: Turn, limit: number): Turn {
  if (turn.role !== 'results') return turn;
  const half = Math.floor(limit / 2);
  const cut = (text: string): string =>
    `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out to fit the context]\n${text.slice(-half)}`;
  const results = turn.results.map((result) =>
    result.text.length > limit ? { ...result, text: cut(result.text) } : result,
  );
  return { ...turn, results };
}
