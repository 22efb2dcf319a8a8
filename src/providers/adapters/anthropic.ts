import Anthropic from '@anthropic-ai/sdk';
import type { Json, Usage } from '../../runtime/model.js';
import {
  type Adapter,
  type Answer,
  type Attempt,
  endedEarly,
  NEVER_MS,
  type Prompt,
  type PromptCall,
  parseArguments,
  type Target,
  type Turn,
} from '../adapter.js';

const DEFAULT_MAX_TOKENS = 32_000;
const CACHED = { type: 'ephemeral' } as const;
/** A marker finds an earlier cache entry only this many blocks back. */
const LOOKBACK_BLOCKS = 20;
const FINISHES: Record<string, Answer['finish']> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'refused',
  schema_enforcement_failed: 'malformed',
};

type Block = Anthropic.ContentBlockParam;

export function open(target: Target): Adapter {
  async function send({ system, tools, turns }: Prompt, { fetch, onText }: Attempt): Promise<Answer> {
    const client = new Anthropic({
      // The SDK adds the version to the path, and other tools' settings often have it already.
      baseURL: target.url.replace(/\/v1$/, ''),
      apiKey: target.api_key ?? 'unused',
      authToken: null,
      fetch,
      maxRetries: 0,
      timeout: NEVER_MS,
      streamIdleTimeout: null,
      openTelemetry: false,
      logLevel: 'off',
    });
    const stream = await client.messages.create({
      model: target.name,
      max_tokens: target.max_output_tokens ?? DEFAULT_MAX_TOKENS,
      // One marker follows the conversation's end. The other keeps the tools and system text for new runs.
      cache_control: CACHED,
      ...(system.trim() && { system: [{ type: 'text', text: system, cache_control: CACHED }] }),
      ...(tools.length > 0 && {
        tools: tools.map(({ name, description, parameters }) => ({
          name,
          description,
          input_schema: parameters as Anthropic.Tool.InputSchema,
        })),
      }),
      messages: withinReach(turns.map(toMessage)),
      stream: true,
    });
    return read(stream, onText);
  }
  return { name: target.name, send };
}

/** After a step of many calls, also marks where the last request ended, or all of it would be paid for again. */
function withinReach(messages: Anthropic.MessageParam[]): Anthropic.MessageParam[] {
  const added = messages.slice(-2).flatMap(({ content }) => content as Block[]);
  const earlierEnd = (messages.at(-3)?.content as Block[] | undefined)?.at(-1);
  if (earlierEnd && added.length >= LOOKBACK_BLOCKS) Object.assign(earlierEnd, { cache_control: CACHED });
  return messages;
}

function toMessage(turn: Turn): Anthropic.MessageParam {
  if (turn.role === 'user') return { role: 'user', content: [{ type: 'text', text: turn.text }] };
  if (turn.role === 'results') {
    const content = turn.results.map(
      ({ call, text, isError }): Block => ({
        type: 'tool_result',
        tool_use_id: call.id,
        content: text,
        is_error: isError,
      }),
    );
    return { role: 'user', content };
  }
  const uses = turn.calls.map(toolUse);
  const issued = turn.native as Block[] | undefined;
  const content = issued
    ? issued.map((block) => (block.type === 'tool_use' ? { ...block, ...uses.shift() } : block))
    : [{ type: 'text' as const, text: turn.text }, ...uses];
  return {
    role: 'assistant',
    content: content.filter((block) => block.type !== 'text' || block.text.trim()),
  };
}

function toolUse({ id, name, args }: PromptCall): Anthropic.ToolUseBlockParam {
  return { type: 'tool_use', id, name, input: args };
}

async function read(
  stream: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  onText: Attempt['onText'],
): Promise<Answer> {
  const blocks: Anthropic.ContentBlock[] = [];
  const inputs: string[] = [];
  const counts: Partial<Anthropic.MessageDeltaUsage> = {};
  let text = '';
  let reason: string | null = null;
  for await (const event of stream) {
    if (event.type === 'message_start') Object.assign(counts, event.message.usage);
    if (event.type === 'content_block_start') blocks[event.index] = event.content_block;
    if (event.type === 'message_delta') {
      reason = event.delta.stop_reason;
      Object.assign(
        counts,
        Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count)),
      );
    }
    if (event.type !== 'content_block_delta') continue;
    const { delta, index } = event;
    const block = blocks[index];
    if (delta.type === 'input_json_delta') inputs[index] = (inputs[index] ?? '') + delta.partial_json;
    if (delta.type === 'thinking_delta' && block?.type === 'thinking') block.thinking += delta.thinking;
    if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
    if (delta.type === 'text_delta' && block?.type === 'text') {
      const piece = (text && !block.text ? '\n\n' : '') + delta.text;
      block.text += delta.text;
      text += piece;
      onText(piece);
    }
  }
  if (!reason) throw endedEarly();
  const calls = blocks.flatMap((block, index) => {
    if (block.type !== 'tool_use') return [];
    const json = inputs[index];
    return {
      providerId: block.id,
      name: block.name,
      args: json ? parseArguments(json) : (block.input as Json),
    };
  });
  return {
    text,
    calls,
    // A call's arguments are kept once, in the message, and put back into its block on replay.
    native: blocks as unknown as Json,
    finish: FINISHES[reason] ?? 'stop',
    finishDetail: reason in FINISHES ? reason : undefined,
    usage: usageOf(counts),
  };
}

function usageOf(counts: Partial<Anthropic.MessageDeltaUsage>): Usage | undefined {
  const cacheRead = counts.cache_read_input_tokens ?? 0;
  const cacheWrite = counts.cache_creation_input_tokens ?? 0;
  const input = (counts.input_tokens ?? 0) + cacheRead + cacheWrite;
  return input ? { input, output: counts.output_tokens ?? 0, cacheRead, cacheWrite } : undefined;
}
