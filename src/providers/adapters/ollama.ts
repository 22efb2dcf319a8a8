// The browser build is the same client without the code that reads image files.
import { type ChatRequest, type ChatResponse, type Message, Ollama, type Tool } from 'ollama/browser';
import { type Json, ModelError } from '../../runtime/model.js';
import { counted } from '../../runtime/text.js';
import type { Adapter, Answer, Attempt, Prompt, Target, Turn } from '../adapter.js';
import { promptTokens } from '../fit.js';
import { withoutMarkup } from '../markup.js';
import { recovering } from '../recover.js';
import { chatMessages, sendAsText, TEMPERATURE, type TextPrompt } from '../text-tools.js';
import { simpleSchema } from '../tool-schema.js';
import { bearer, exchange } from '../transport.js';
import { isSmall, type Size, Window, whySmall } from '../window.js';

/** Room for an agent's work, in memory that a laptop has. */
const DEFAULT_CONTEXT = 32_768;
/** Nothing can cancel these look-ups, and a server that is up answers them at once. */
const LOOKUP_SECONDS = 15;
/** Estimates run high, but never by this much. */
const SUSPICIOUS_SHORTFALL = 3;
const SHORTEST_SUSPECT = 1000;
const SUGGESTION = 'Install one with "ollama pull qwen3:8b".';

interface Installed extends Size {
  name: string;
  /** Unknown on servers too old to say. */
  tools: boolean | undefined;
  chats: boolean | undefined;
  remote: boolean;
}

export async function open(target: Target): Promise<Adapter> {
  const headers = bearer(target);
  const clientOn = (fetch: Attempt['fetch']): Ollama => new Ollama({ host: target.url, headers, fetch });
  const timeout = Math.min(target.timeout ?? LOOKUP_SECONDS, LOOKUP_SECONDS);
  const model = await exchange({ ...target, timeout }, undefined, (fetch) =>
    target.name ? inspect(clientOn(fetch), target.name) : pick(clientOn(fetch)),
  );
  const window = new Window(model, target, DEFAULT_CONTEXT);
  const small = isSmall(model);
  // Ollama's cloud has no `format`.
  const asText = !model.remote && (model.tools === false || (target.small ?? small));

  async function chat(content: Partial<ChatRequest>, { fetch, onText }: Attempt): Promise<Answer> {
    const request: ChatRequest & { stream: true; truncate: boolean; shift: boolean } = {
      model: model.name,
      ...content,
      options: {
        num_ctx: window.length,
        num_predict: target.max_output_tokens,
        num_thread: target.threads,
        ...content.options,
      },
      // Left on, these drop text that does not fit and report success.
      truncate: false,
      shift: false,
      stream: true,
    };
    return read(await clientOn(fetch).chat(request), onText);
  }

  function chatInText(prompt: TextPrompt, attempt: Attempt): Promise<Answer> {
    // A format holds from the first token, which leaves no place for reasoning.
    const held = prompt.shape && {
      format: prompt.shape,
      think: false,
      options: { temperature: TEMPERATURE },
    };
    return chat({ messages: chatMessages(prompt), ...held }, attempt);
  }

  function chatWithTools({ system, tools, turns }: Prompt, attempt: Attempt): Promise<Answer> {
    const messages = [...(system ? [{ role: 'system', content: system }] : []), ...turns.flatMap(toMessages)];
    return chat(
      { messages, tools: tools.map((tool) => ({ type: 'function', function: tool }) as Tool) },
      attempt,
    );
  }

  async function send(whole: Prompt, attempt: Attempt): Promise<Answer> {
    const { onWarning } = attempt;
    const tools = whole.tools.map((tool) => ({ ...tool, parameters: simpleSchema(tool.parameters) }));
    const prompt = window.fit(withoutMarkup({ ...whole, tools }), onWarning);
    const answer = await (asText ? sendAsText(prompt, attempt, chatInText) : chatWithTools(prompt, attempt));
    const sent = promptTokens(prompt);
    if (answer.usage && sent > SHORTEST_SUSPECT && answer.usage.input * SUSPICIOUS_SHORTFALL < sent) {
      onWarning(
        `Ollama read ${counted(answer.usage.input, 'token')} of a prompt of about ${sent.toLocaleString('en-US')}, so it may have dropped the rest. Update Ollama, or lower context_length.`,
      );
    }
    return answer;
  }
  const free = !model.remote && new URL(target.url).hostname !== 'ollama.com';
  return {
    name: model.name,
    contextLength: window.length,
    small,
    whySmall: whySmall(model),
    free,
    send: recovering(send),
  };
}

async function inspect(client: Ollama, name: string): Promise<Installed> {
  const shown = await client.show({ model: name });
  const [, length] =
    Object.entries(shown.model_info ?? {}).find(([key]) => key.endsWith('.context_length')) ?? [];
  return {
    name,
    parameters:
      Number(new Map(Object.entries(shown.model_info ?? {})).get('general.parameter_count')) || undefined,
    tools: shown.capabilities?.includes('tools'),
    chats: shown.capabilities?.includes('completion'),
    trainedLength: Number(length) || Number.POSITIVE_INFINITY,
    remote: 'remote_host' in shown || /[:-]cloud$/.test(name),
  };
}

/**
 * The latest installed model that can call tools, or else one that can chat.
 * One that runs in Ollama's cloud has to be asked for by name.
 */
async function pick(client: Ollama): Promise<Installed> {
  let second: Installed | undefined;
  for (const { name } of (await client.list()).models ?? []) {
    const model = await inspect(client, name);
    if (model.remote) continue;
    if (model.tools) return model;
    if (model.chats) second ??= model;
  }
  if (second) return second;
  throw new ModelError(`Ollama is running, but has no local model for chat. ${SUGGESTION}`);
}

function toMessages(turn: Turn): Message[] {
  if (turn.role === 'user') return [{ role: 'user', content: turn.text }];
  if (turn.role === 'results') {
    return turn.results.map(({ call, text }) => ({
      role: 'tool',
      content: text,
      tool_name: call.name,
      tool_call_id: call.id,
    }));
  }
  const tool_calls = turn.calls.map(({ id, name, args }) => ({ id, function: { name, arguments: args } }));
  const thinking = turn.native as string | undefined;
  return [{ role: 'assistant', content: turn.text, thinking, ...(tool_calls.length > 0 && { tool_calls }) }];
}

async function read(stream: AsyncIterable<ChatResponse>, onText: Attempt['onText']): Promise<Answer> {
  const answer: Answer = { text: '', calls: [], finish: 'stop' };
  let thinking = '';
  for await (const { message, done_reason, prompt_eval_count, eval_count = 0 } of stream) {
    if (message?.content) onText(message.content);
    answer.text += message?.content ?? '';
    thinking += message?.thinking ?? '';
    for (const call of message?.tool_calls ?? []) {
      const { name, arguments: args } = call.function;
      answer.calls.push({ providerId: (call as { id?: string }).id, name, args: (args ?? {}) as Json });
    }
    if (done_reason === 'length') answer.finish = 'length';
    if (prompt_eval_count) answer.usage = { input: prompt_eval_count, output: eval_count };
  }
  // Reasoning matters only between the calls of one turn, and the window is small.
  return { ...answer, native: (answer.calls.length > 0 && thinking) || undefined };
}
