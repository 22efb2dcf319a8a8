import type { Message, ModelRequest } from '../model.js';
import { estimateTokens } from './tokens.js';

const totals = new WeakMap<readonly Message[], { counted: number; tokens: number }>();
const toolSizes = new WeakMap<object, number>();

export function messageTokens(message: Message): number {
  if (message.role === 'results') return estimateTokens(message);
  return estimateTokens(message.role === 'user' ? ['user', message.text] : { ...message, native: undefined });
}

export function tokensOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

/** What every request of a run holds besides its messages. */
export function fixedTokens({ system, tools }: ModelRequest): number {
  return tools.reduce((sum, tool) => {
    const size = toolSizes.get(tool) ?? estimateTokens(tool);
    toolSizes.set(tool, size);
    return sum + size;
  }, estimateTokens(system));
}

/** A history only grows between compactions, so only what was added since the last time is measured. */
export function requestTokens(request: ModelRequest): number {
  const { messages } = request;
  const total = totals.get(messages) ?? { counted: 0, tokens: 0 };
  total.tokens += tokensOf(messages.slice(total.counted));
  total.counted = messages.length;
  totals.set(messages, total);
  return fixedTokens(request) + total.tokens;
}

export function forgetSize(messages: readonly Message[]): void {
  totals.delete(messages);
}
