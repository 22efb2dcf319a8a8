import { isData } from '../config/variables.js';
import type { Json } from '../runtime/model.js';
import { type Adapter, type Answer, type Call, type Prompt, parseArguments, sumOf } from './adapter.js';

/** What templates put around a call. */
const WRAPPING =
  /^(?:\s|[,;]|```\w*|<\/?(?:tool_call|function_call|tools)>|<\|python_tag\|>|\[TOOL_CALLS\])*$/;
const CALL_OPENING = /(?:\[\s*)?\{\s*"(?:name|tool|type|function)"\s*:/;
const STRINGS_AND_BRACKETS = /"(?:[^"\\]|\\.)*"|[[\]{}]/g;
const QUESTION =
  'Your reply holds a tool call as text, so nothing was run. If you meant it, make the call now. If it was only an example, reply "No call".';

/**
 * For open models, which often write a call as text. A reply that is nothing but calls is taken as those calls.
 * Where they may be an example or a quotation, the model is asked, once.
 */
export function recovering(send: Adapter['send']): Adapter['send'] {
  return async (prompt, attempt) => {
    const answer = await send(prompt, attempt);
    const written = answer.finish === 'stop' && answer.calls.length === 0 && writtenCalls(answer, prompt);
    if (!written) return answer;
    if (!written.doubtful) return { ...answer, text: written.lead, calls: written.calls };

    const turns: Prompt['turns'] = [
      ...prompt.turns,
      { role: 'assistant', text: answer.text, calls: [] },
      { role: 'user', text: QUESTION },
    ];
    const second = await send({ ...prompt, turns }, { ...attempt, onText() {} });
    const again = writtenCalls(second, prompt);
    const calls = second.calls.length === 0 && again && !again.doubtful ? again.calls : second.calls;
    const usage = sumOf(answer.usage, second.usage);
    const meant = second.finish === 'stop' && calls.length > 0;
    return meant ? { text: written.lead, calls, finish: 'stop', usage } : { ...answer, usage };
  };
}

function writtenCalls(
  { text, choseToAnswer }: Answer,
  { tools, turns }: Prompt,
): { lead: string; calls: Call[]; doubtful: boolean } | undefined {
  const spans = jsonSpans(text);
  const calls = spans.flatMap(({ json }) => [parseArguments(json)].flat().map(asCall));
  if (calls.length === 0 || !calls.every((call) => tools.some(({ name }) => name === call?.name)))
    return undefined;
  // A call that a page or a file holds is not the model's own, however bare the model's copy of it.
  const results = turns.flatMap((turn) => (turn.role === 'results' ? turn.results : []));
  if (holdsAny(results, calls as Call[])) return undefined;

  const before = spans[0]?.before ?? '';
  const after = [...spans.slice(1).map((span) => span.before), text.slice(spans.at(-1)?.end)];
  const lead = WRAPPING.test(before)
    ? ''
    : before
        .trimEnd()
        .replace(/(```\w*|<tool_call>)$/, '')
        .trimEnd();
  const tagged = /^<tool_call>\s*$/m.test(before) && !before.includes('```');
  const amidProse = (lead !== '' && !tagged) || !after.every((each) => WRAPPING.test(each));
  // A user's turn holds what was pasted or attached, and what earlier steps found.
  const requests = turns.filter((turn) => turn.role === 'user');
  const doubtful = choseToAnswer || amidProse || holdsAny(requests, calls as Call[]);
  return { lead, calls: calls as Call[], doubtful };
}

/** The JSON values in the text that start as a call does, each with the text since the one before. */
function jsonSpans(text: string): { before: string; json: string; end: number }[] {
  const spans = [];
  for (let end = 0; ; ) {
    const found = text.slice(end).search(CALL_OPENING);
    const length = found < 0 ? undefined : valueLength(text.slice(end + found));
    if (!length) return spans;
    const [before, start] = [text.slice(end, end + found), end + found];
    end = start + length;
    spans.push({ before, json: text.slice(start, end), end });
  }
}

function valueLength(text: string): number | undefined {
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(STRINGS_AND_BRACKETS)) {
    if (mark === '{' || mark === '[') depth++;
    else if ((mark === '}' || mark === ']') && --depth === 0) return index + 1;
  }
  return undefined;
}

function asCall(value: unknown): Call | undefined {
  if (!isData(value)) return undefined;
  if (isData(value.function)) return asCall(value.function);
  const name = value.name ?? value.tool;
  const args = value.arguments ?? value.parameters ?? value.args;
  // With a description it is a tool's definition.
  if (typeof name !== 'string' || args === undefined || 'description' in value) return undefined;
  return { name, args: args as Json };
}

/** Whether a text holds one of the calls, whatever its spacing, its escapes, its envelope or the order of its keys. */
function holdsAny(texts: { text: string }[], calls: Call[]): boolean {
  const partsOf = (value: unknown): string[] =>
    isData(value)
      ? Object.entries(value).flatMap(([key, each]) =>
          isData(each) ? [`"${key}":`, ...partsOf(each)] : `"${key}":${JSON.stringify(each)}`,
        )
      : [];
  const holds = (text: string, { name, args }: Call): boolean =>
    ['name', 'tool'].some((key) => text.includes(`"${key}":"${name}"`)) &&
    partsOf(typeof args === 'string' ? parseArguments(args) : args).every((part) =>
      text.includes(squeezed(part)),
    );
  return texts.map(({ text }) => squeezed(text)).some((text) => calls.some((call) => holds(text, call)));
}

function squeezed(text: string): string {
  return text.replace(/[\s\\]+/g, '');
}
