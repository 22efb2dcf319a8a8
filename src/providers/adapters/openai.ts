import OpenAI from 'openai';
import type {
  ChatCompletionChunk,
  ChatCompletionCreateParams,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { PROVIDERS } from '../../config/providers.js';
import type { Json } from '../../runtime/model.js';
import {
  type Adapter,
  type Answer,
  type Attempt,
  endedEarly,
  NEVER_MS,
  type Prompt,
  parseArguments,
  type Target,
  type Turn,
} from '../adapter.js';
import { readChunks } from '../chat-stream.js';
import { grammarOf } from '../grammar.js';
import { llamaServerModel } from '../llama-server.js';
import { withoutMarkup } from '../markup.js';
import { recovering } from '../recover.js';
import { chatMessages, sendAsText, TEMPERATURE, type TextPrompt } from '../text-tools.js';
import { SpokenText } from '../thinking.js';
import { isSmall, whySmall } from '../window.js';

/** On this endpoint these refuse tools unless reasoning is off. */
const NO_REASONING_WITH_TOOLS = /^gpt-(5\.[4-9]|[6-9])/;
const FINISHES: Record<string, Answer['finish']> = { length: 'length', content_filter: 'refused' };

// Fields that compatible servers add and want back: DeepSeek's reasoning, and Gemini's signatures.
type Native = { reasoning?: string; extras: Json[] };
type Fragment = Partial<ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: Json };
type Delta = Omit<ChatCompletionChunk.Choice.Delta, 'content'> & {
  content?: string | null | { text?: string }[];
  reasoning_content?: string;
};

interface PartialCall {
  index?: number;
  id?: string;
  name: string;
  json: string;
  extra: Json;
}

export async function open(target: Target): Promise<Adapter> {
  const { api_key, max_output_tokens } = target;
  const served = await llamaServerModel(target);
  const model = served && target.name === PROVIDERS.openai.defaultModel ? served.id : target.name;
  const small = served && isSmall(served);
  // OpenAI's own models refuse the older field, and many other servers know no other.
  const limit = PROVIDERS.openai.names?.test(model) ? 'max_completion_tokens' : 'max_tokens';

  async function chat(
    content: Omit<ChatCompletionCreateParams, 'model'>,
    { fetch, onText }: Attempt,
  ): Promise<Answer> {
    const client = new OpenAI({
      baseURL: target.url,
      apiKey: api_key ?? 'unused',
      defaultHeaders: api_key ? {} : { Authorization: null },
      fetch,
      maxRetries: 0,
      timeout: NEVER_MS,
      logLevel: 'off',
    });
    const request = client.chat.completions.create({
      model,
      ...content,
      [limit]: max_output_tokens,
      stream: true,
      stream_options: { include_usage: true },
    });
    return read(await request.asResponse(), onText);
  }

  function chatWithTools({ system, tools, turns }: Prompt, attempt: Attempt): Promise<Answer> {
    const messages = [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      ...turns.flatMap(toMessages),
    ];
    const offered = tools.length > 0 && {
      tools: tools.map((tool) => ({ type: 'function' as const, function: tool })),
      ...(NO_REASONING_WITH_TOOLS.test(model) && { reasoning_effort: 'none' as const }),
    };
    return chat({ messages, ...offered }, attempt);
  }

  function chatInText(prompt: TextPrompt, attempt: Attempt): Promise<Answer> {
    const held = prompt.shape && {
      grammar: grammarOf(prompt.shape),
      temperature: TEMPERATURE,
      // A template that opens a reasoning block would have the whole reply taken for reasoning.
      chat_template_kwargs: { enable_thinking: false },
    };
    return chat({ messages: chatMessages(prompt), ...held }, attempt);
  }

  const asText = served && (!served.tools || (target.small ?? small));
  function send(given: Prompt, attempt: Attempt): Promise<Answer> {
    const prompt = served ? withoutMarkup(given) : given;
    return asText ? sendAsText(prompt, attempt, chatInText) : chatWithTools(prompt, attempt);
  }
  return {
    name: model,
    contextLength: served && Math.min(served.trainedLength, target.context_length ?? served.trainedLength),
    small,
    whySmall: served && whySmall(served),
    free: served !== undefined,
    send: recovering(send),
  };
}

function toMessages(turn: Turn): ChatCompletionMessageParam[] {
  if (turn.role === 'user') return [{ role: 'user', content: turn.text }];
  if (turn.role === 'results') {
    return turn.results.map(({ call, text }) => ({ role: 'tool', tool_call_id: call.id, content: text }));
  }
  const native = turn.native as Native | undefined;
  const tool_calls = turn.calls.map(({ id, name, args }, index) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(args) },
    extra_content: native?.extras[index] ?? undefined,
  }));
  const made = tool_calls.length > 0 && { tool_calls, reasoning_content: native?.reasoning };
  return [{ role: 'assistant', content: turn.text || null, ...made }];
}

async function read(response: Response, onText: Attempt['onText']): Promise<Answer> {
  const calls: PartialCall[] = [];
  let [reasoning, refusal] = ['', ''];
  let reason = '';
  let usage: ChatCompletionChunk['usage'];
  const spoken = new SpokenText(onText);
  const ended = await readChunks(response, (chunk) => {
    const choice = chunk.choices?.[0];
    const delta: Delta = choice?.delta ?? {};
    spoken.add(textOf(delta.content));
    reasoning += delta.reasoning_content ?? '';
    refusal += delta.refusal ?? '';
    for (const fragment of delta.tool_calls ?? []) addFragment(calls, fragment);
    reason = choice?.finish_reason || reason;
    usage = chunk.usage ?? usage;
  });
  if (!reason && !ended) throw endedEarly();
  const extras = calls.map(({ extra }) => extra);
  return {
    text: spoken.end(),
    calls: calls.map(({ id, name, json }) => ({ providerId: id, name, args: parseArguments(json) })),
    native: calls.length > 0 ? { ...(reasoning && { reasoning }), extras } : undefined,
    finish: refusal ? 'refused' : (FINISHES[reason] ?? 'stop'),
    finishDetail: refusal || (reason in FINISHES ? reason : undefined),
    usage: usage?.prompt_tokens
      ? {
          input: usage.prompt_tokens,
          output: usage.completion_tokens ?? 0,
          cacheRead: usage.prompt_tokens_details?.cached_tokens ?? 0,
        }
      : undefined,
  };
}

// Mistral's reasoning models send a list of parts.
function textOf(content: Delta['content']): string {
  return Array.isArray(content) ? content.map(({ text = '' }) => text).join('') : (content ?? '');
}

// Some servers leave out the index or give every call the same one, so a new id also starts a new call.
function addFragment(calls: PartialCall[], { index, id, function: part, extra_content }: Fragment): void {
  let call = calls.findLast((each) => index === undefined || each.index === index);
  if (!call || (id ? call.id && id !== call.id : part?.name && call.name && call.json)) {
    call = { index, name: '', json: '', extra: null };
    calls.push(call);
  }
  const args: unknown = part?.arguments ?? '';
  call.id ||= id || undefined;
  call.name ||= part?.name ?? '';
  call.json += typeof args === 'string' ? args : JSON.stringify(args);
  call.extra = extra_content ?? call.extra;
}
