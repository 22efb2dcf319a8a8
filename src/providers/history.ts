import { createHash, type Hash } from 'node:crypto';
import { isData } from '../config/variables.js';
import type {
  AssistantMessage,
  Json,
  Message,
  ModelRequest,
  NativeReply,
  ToolCall,
} from '../runtime/model.js';
import type { Answer, JsonObject, Prompt, PromptCall, Turn } from './adapter.js';
import { portableSchema } from './tool-schema.js';

const NATIVE_VERSION = 1;
export const NO_OUTPUT = '(no output)';
const CONTINUE: Turn = { role: 'user', text: 'Continue.' };

/**
 * Readies history from any provider for this one. Each turn depends only on those before it,
 * so a longer history starts with the same bytes and stays in the provider's cache.
 */
export function preparePrompt(
  request: ModelRequest,
  issuer: Omit<NativeReply, 'data'>,
): { prompt: Prompt; seal(answer: Answer): NativeReply } {
  const system = wellFormed(request.system);
  const tools = request.tools.map((tool) => ({ ...tool, parameters: portableSchema(tool.parameters) }));
  // Only Anthropic binds reasoning to all that came before. Other signatures outlast a compaction.
  const bound = issuer.provider === 'anthropic';
  const prefix = createHash('sha256').update(JSON.stringify([issuer.provider, issuer.model]));
  if (bound) prefix.update(JSON.stringify([system, tools]));
  const turns: Turn[] = [];
  const usedIds = new Set<string>();
  let waiting: PromptCall[] = [];

  const add = (turn: Turn): void => {
    turns.push(turn);
    if (bound) prefix.update(JSON.stringify(turn));
  };
  // Providers want a user's turn before each reply, the one being asked for included.
  const awaitReply = (): void => {
    if ((turns.at(-1)?.role ?? 'assistant') === 'assistant') add(CONTINUE);
  };

  for (const message of joinUserMessages(request.messages)) {
    if (message.role === 'user') {
      add({ role: 'user', text: orElse(message.text, '(empty)') });
    } else if (message.role === 'results') {
      const results = message.results.map(({ text, isError }, index) => ({
        call: waiting[index] as PromptCall,
        text: orElse(text, NO_OUTPUT),
        isError,
      }));
      add({ role: 'results', results });
    } else if (message.text.trim() || message.calls.length > 0) {
      awaitReply();
      const sealed = unseal(message, prefix);
      waiting = message.calls.map((call) => promptCall(call, sealed !== undefined, usedIds));
      add({ role: 'assistant', text: orElse(message.text, ''), calls: waiting, native: sealed?.content });
    }
  }
  awaitReply();

  const seal = (answer: Answer): NativeReply => ({
    ...issuer,
    data: {
      version: NATIVE_VERSION,
      binding: bindingOf(prefix, answer),
      ...(answer.native !== undefined && { content: answer.native }),
    },
  });
  return { prompt: { system, tools, turns, ...(request.mustCall && { mustCall: request.mustCall }) }, seal };
}

// A summary stands next to a request, and many models' chat templates want the roles to alternate.
function joinUserMessages(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (message.role === 'user' && last?.role === 'user') {
      joined[joined.length - 1] = { role: 'user', text: `${last.text}\n\n${message.text}` };
    } else joined.push(message);
  }
  return joined;
}

// Anthropic refuses reasoning once anything before it has changed, and no model accepts another's.
function unseal(message: AssistantMessage, prefix: Hash): JsonObject | undefined {
  // Native content would repeat a name that has to be mended.
  if (message.calls.some(({ name }) => name !== validName(name))) return undefined;
  const data = message.native?.data;
  const holds =
    isData(data) && data.version === NATIVE_VERSION && data.binding === bindingOf(prefix, message);
  return holds ? (data as JsonObject) : undefined;
}

function bindingOf(prefix: Hash, { text, calls }: Pick<Answer, 'text' | 'calls'>): string {
  const reply = [text, calls.map(({ name, args }) => [name, args])];
  return prefix.copy().update(JSON.stringify(reply)).digest('base64url').slice(0, 22);
}

function promptCall(call: ToolCall, own: boolean, usedIds: Set<string>): PromptCall {
  const providerId = own ? call.providerId : undefined;
  let id = providerId && !usedIds.has(providerId) ? providerId : call.id;
  while (usedIds.has(id)) id += '_';
  usedIds.add(id);
  return { id, providerId, name: validName(call.name), args: argumentObject(call.args) };
}

// A model may have invented the name, or botched the arguments.
function validName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
}

function argumentObject(args: Json): JsonObject {
  return isData(args) ? (args as JsonObject) : { invalid_arguments: args };
}

function orElse(text: string, whenBlank: string): string {
  return text.trim() ? wellFormed(text) : whenBlank;
}

// Text that was cut in the middle of an emoji is not valid in a request.
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\ufffd');
}
