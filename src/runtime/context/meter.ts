import type { Message, ModelRequest, ToolSpec } from '../model.js';
import { estimateTokens } from './tokens.js';

interface Total {
  system: string;
  counted: number;
  tokens: number;
}

const totals = new WeakMap<readonly Message[], Total>();
const toolSizes = new WeakMap<object, number>();

export function messageTokens(message: Message): number {
  if (message.role === 'results') return estimateTokens(message);
  return estimateTokens(message.role === 'user' ? ['user', message.text] : { ...message, native: undefined });
}

export function tokensOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

/** A history only grows between compactions, so only what was added since the last time is measured. */
export function requestTokens({ system, tools, messages }: ModelRequest): number {
  const known = totals.get(messages);
  const total = known?.system === system ? known : { system, counted: 0, tokens: estimateTokens(system) };
  total.tokens += tokensOf(messages.slice(total.counted));
  total.counted = messages.length;
  totals.set(messages, total);
  return tools.reduce((sum, tool) => sum + toolTokens(tool), total.tokens);
}

export function forgetSize(messages: readonly Message[]): void {
  totals.delete(messages);
}

function toolTokens(tool: ToolSpec): number {
  const size = toolSizes.get(tool) ?? estimateTokens(tool);
  toolSizes.set(tool, size);
  return size;
}
