import type { Attributes } from '@opentelemetry/api';
import type { Spend } from '../runtime/events.js';
import type { AssistantMessage } from '../runtime/model.js';

const CONTENT_BYTES = 32_000;
const CUT = '…[cut]';
const PROVIDER_NAMES: Record<string, string> = { gemini: 'gcp.gemini' };

export function modelAttributes(id: string): { name: string; attributes: Attributes } {
  const [, provider = 'unknown', model = id] = /^([^/]+)\/(.+)$/.exec(id) ?? [];
  const operation = provider === 'gemini' ? 'generate_content' : 'chat';
  return {
    name: `${operation} ${model}`,
    attributes: {
      'gen_ai.operation.name': operation,
      'gen_ai.provider.name': PROVIDER_NAMES[provider] ?? provider,
      'gen_ai.request.model': model,
    },
  };
}

export function spendAttributes({ usage, cost, cached }: Spend): Attributes {
  return {
    'gen_ai.usage.input_tokens': usage.input,
    'gen_ai.usage.output_tokens': usage.output,
    'gen_ai.usage.cache_read.input_tokens': usage.cacheRead,
    'gen_ai.usage.cache_creation.input_tokens': usage.cacheWrite,
    'armature.cost_usd': cost ?? undefined,
    'armature.cached': cached,
  };
}

export function textMessage(role: 'user' | 'assistant', content: string): object {
  return { role, parts: [{ type: 'text', content }], ...(role === 'assistant' && { finish_reason: 'stop' }) };
}

export function resultMessage(id: string, response: string): object {
  return { role: 'tool', parts: [{ type: 'tool_call_response', id, response }] };
}

export function replyMessage({ text, calls }: AssistantMessage): {
  finish_reason: string;
  role: string;
  parts: object[];
} {
  const parts = calls.map(({ id, name, args }) => ({ type: 'tool_call', id, name, arguments: args }));
  return {
    role: 'assistant',
    parts: text ? [{ type: 'text', content: text }, ...parts] : parts,
    finish_reason: calls.length > 0 ? 'tool_call' : 'stop',
  };
}

/** Masked before it is cut, or half a secret could remain. JSON is cut inside its strings, so that it still parses. */
export function contentOf(value: unknown, redact: (text: string) => string): string {
  if (typeof value === 'string') return cutToBytes(redact(value), CONTENT_BYTES);
  const mapStrings = (data: unknown, change: (text: string) => string): string =>
    JSON.stringify(data, (_, item: unknown) => (typeof item === 'string' ? change(item) : item));
  let json = redact(mapStrings(value, redact));
  for (
    let bytes = CONTENT_BYTES * 0.95;
    Buffer.byteLength(json) > CONTENT_BYTES && bytes > 50;
    bytes *= 0.7
  ) {
    json = mapStrings(JSON.parse(json), (text) => cutToBytes(text, bytes));
  }
  return cutToBytes(json, CONTENT_BYTES);
}

function cutToBytes(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(
    text,
    new Uint8Array(Math.floor(bytes) - Buffer.byteLength(CUT)),
  );
  return text.slice(0, read) + CUT;
}
