import { isData } from '../config/variables.js';
import type { Json, ToolSpec } from '../runtime/model.js';
import { type Answer, type Attempt, type Prompt, parseArguments, sumOf, type Turn } from './adapter.js';
import { type Shape, shapeOf } from './grammar.js';
import { NO_OUTPUT } from './history.js';
import { CALL_START, ReplyReader } from './reply-reader.js';

/** A conversation that needs no support for tools from the model's template. */
export interface TextPrompt {
  system: string;
  turns: { role: 'user' | 'assistant'; text: string }[];
  /** What the reply must be. Absent when there are no tools, and any text will do. */
  shape?: Shape;
}

/** Low enough for exact names, and not so low that asking again gives the same mistake. */
export const TEMPERATURE = 0.2;

const HOLDS_SCHEMA = /"type":"(?:object|array)"/;

/** Presents the tools as text, and has `send` hold the reply to one valid call or an answer. */
export async function sendAsText(
  prompt: Prompt,
  attempt: Attempt,
  send: (prompt: TextPrompt, attempt: Attempt) => Promise<Answer>,
): Promise<Answer> {
  if (prompt.tools.length === 0) return send(asText(prompt), attempt);
  const text = asText(prompt);
  const ask = async (shape: Shape | undefined): Promise<Answer> => {
    const reader = new ReplyReader(attempt);
    const answer = await send({ ...text, shape }, { ...attempt, onText: (piece) => reader.take(piece) });
    return reader.answer === undefined
      ? withCall(answer)
      : { ...answer, text: reader.answer, choseToAnswer: true };
  };
  const calls = (names: readonly string[]): Shape => ({
    anyOf: text.shape?.anyOf?.filter((_, index) => names.includes(prompt.tools[index]?.name ?? '')),
  });
  const first = await ask(prompt.mustCall?.length ? calls(prompt.mustCall) : text.shape);
  if (!first.choseToAnswer || !first.text.startsWith('{')) return first;
  if (!isBareArguments(first.text, prompt)) {
    // The reader held it back.
    attempt.onText(first.text);
    return first;
  }
  const second = await ask(calls(prompt.tools.map(({ name }) => name)));
  return { ...second, usage: sumOf(first.usage, second.usage) };
}

/** A small model that sets out to answer may write a call's arguments there. A copy of what it has read is not that. */
function isBareArguments(answer: string, { tools, turns }: Prompt): boolean {
  const args = parseArguments(answer);
  const [request] = turns.slice(-1);
  if (!isData(args) || request?.role !== 'user' || /\{|\bjson\b/i.test(request.text)) return false;
  const keys = Object.keys(args);
  return tools.some(({ parameters }) => keys.some((key) => key in Object(parameters.properties)));
}

function withCall(answer: Answer): Answer {
  if (!CALL_START.test(answer.text)) return answer;
  const call = parseArguments(answer.text);
  if (!isData(call))
    return { ...answer, text: '', finish: answer.finish === 'stop' ? 'malformed' : 'length' };
  const calls = [{ name: String(call.name), args: (call.arguments ?? {}) as Json }];
  return { ...answer, text: '', calls, finish: 'stop' };
}

function asText({ system, tools, turns }: Prompt): TextPrompt {
  const plain: TextPrompt['turns'] = [];
  for (const [index, turn] of turns.entries()) {
    // As after a worked example. It would only blur the start of the next request.
    const saysNothing = turn.role === 'results' && turn.results.every(({ text }) => text === NO_OUTPUT);
    if (saysNothing && turns[index + 1]?.role === 'user') continue;
    const role = turn.role === 'assistant' ? 'assistant' : 'user';
    const text = textOf(turn, tools.length > 0);
    const last = plain.at(-1);
    // Many templates insist that the two sides take turns.
    if (last?.role === role) last.text += `\n\n${text}`;
    else plain.push({ role, text });
  }
  if (tools.length === 0) return { system, turns: plain };
  // A skill teaches keys that its tool does not list. Until one has, other keys could only be invented.
  const open = turns.some(
    (turn) => turn.role === 'results' && turn.results.some(({ text }) => HOLDS_SCHEMA.test(text)),
  );
  return {
    system: `${system}\n\n${manual(tools)}`.trimStart(),
    turns: plain,
    shape: replyShape(tools, open),
  };
}

/** As Ollama and OpenAI-compatible servers take it. */
export function chatMessages({
  system,
  turns,
}: TextPrompt): { role: 'system' | 'user' | 'assistant'; content: string }[] {
  const all = [...(system ? [{ role: 'system' as const, text: system }] : []), ...turns];
  return all.map(({ role, text }) => ({ role, content: text }));
}

function manual(tools: ToolSpec[]): string {
  return [
    'Tools:',
    ...tools.map(
      ({ name, description, parameters }) =>
        `- ${name}: ${description}\n  arguments: ${signature(shapeOf(parameters))}`,
    ),
    '',
    'Reply with one JSON object. Leave out the keys marked ? unless you need them.',
    'To use a tool: {"name":"TOOL","arguments":{...}}',
    'To answer: {"answer":"TEXT"}',
  ].join('\n');
}

/** Says what a JSON Schema says, in about half the tokens. */
function signature(shape: Shape): string {
  if (shape.enum) return shape.enum.map((value) => JSON.stringify(value)).join('|');
  if (shape.anyOf) return shape.anyOf.map(signature).join('|');
  if (shape.type === 'array') return `[${signature(shape.items ?? {})}]`;
  if (typeof shape.additionalProperties === 'object')
    return `{NAME:${signature(shape.additionalProperties)}}`;
  if (!shape.properties) return shape.type ?? 'any';
  const entries = Object.entries(shape.properties).map(([key, each]) => {
    const note = each.description ? ` (${each.description})` : '';
    return `"${key}"${shape.required?.includes(key) ? '' : '?'}:${signature(each)}${note}`;
  });
  return `{${entries.join(',')}}`;
}

function replyShape(tools: ToolSpec[], open: boolean): Shape {
  const exactly = (properties: Record<string, Shape>): Shape => ({
    type: 'object',
    properties,
    required: Object.keys(properties),
  });
  const calls = tools.map(({ name, parameters }) =>
    exactly({ name: { enum: [name] }, arguments: shapeOf(parameters, open) }),
  );
  return { anyOf: [...calls, exactly({ answer: { type: 'string' } })] };
}

// Earlier replies are written as the next one must be, which also keeps them in the model's cache.
function textOf(turn: Turn, asJson: boolean): string {
  if (turn.role === 'user') return turn.text;
  if (turn.role === 'results') {
    return turn.results
      .map(({ call, text, isError }) => `${isError ? 'Error from' : 'Result of'} ${call.name}:\n${text}`)
      .join('\n\n');
  }
  if (turn.calls.length === 0) return asJson ? JSON.stringify({ answer: turn.text }) : turn.text;
  return turn.calls.map(({ name, args }) => JSON.stringify({ name, arguments: args })).join('\n');
}
