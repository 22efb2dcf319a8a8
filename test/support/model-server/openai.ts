import {
  API_KEY,
  argumentText,
  type Dialect,
  demand,
  demandPlainRoot,
  type SeenMessage,
  schemasIn,
  split,
  TOOL_NAME,
  type Wire,
} from './script.js';

const FINISH = { stop: 'stop', length: 'length', malformed: 'stop', refused: 'content_filter' };

export const openai: Dialect = {
  model: 'gpt-5.6-terra',
  basePath: '/v1',
  contentType: 'text/event-stream',
  frame: (event) => `data: ${JSON.stringify(event)}\n\n`,
  lastFrame: 'data: [DONE]\n\n',
  error: (status, message, fields) => ({
    error: { message, type: status >= 500 ? 'server_error' : 'invalid_request_error', code: null, ...fields },
  }),

  lookUp: ({ path }) =>
    path === '/v1/models' ? { data: [{ id: openai.model, owned_by: 'system' }] } : undefined,

  read({ path, headers, body }) {
    demand(path === '/v1/chat/completions', `Unknown request URL: ${path}`, 404);
    // Many compatible servers need no key, so only a wrong one is refused.
    const { authorization = `Bearer ${API_KEY}` } = headers;
    demand(authorization === `Bearer ${API_KEY}`, `Incorrect API key provided: ${authorization}`, 401);
    demand(body.stream, 'This server only streams');
    demand(
      !(/^(o\d|gpt-5)/.test(body.model) && 'max_tokens' in body),
      'Use max_completion_tokens, not max_tokens',
    );
    demand(body.tools?.length !== 0, 'tools must not be an empty array');
    if (body.tools && /^gpt-5\.6/.test(body.model)) {
      demand(body.reasoning_effort === 'none', 'Function tools with reasoning are not supported here');
    }
    demand(!(/^gpt-4/.test(body.model) && body.reasoning_effort), 'Unknown parameter: reasoning_effort');
    const tools = (body.tools ?? []).map(({ function: { name, parameters } }: Wire) => {
      demand(TOOL_NAME.test(name), `Invalid tool name ${name}`);
      demandPlainRoot(name, parameters);
      demand(
        schemasIn(parameters).every((each) => each.type !== 'array' || each.items),
        `${name}: array schema missing items`,
      );
      return name;
    });
    const system = body.messages[0]?.role === 'system' ? body.messages[0].content : '';
    return { model: body.model, system, tools, messages: readMessages(body.messages.slice(system ? 1 : 0)) };
  },

  stream({ pieces, calls, finish, usage }, { raw }) {
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      object: 'chat.completion.chunk',
      model: raw.model,
      choices: [{ index: 0, delta, finish_reason }],
    });
    // The ids start again in each reply, as on several compatible servers.
    const callChunks = calls.flatMap(({ name, args, id }, index) =>
      [
        { index, id: id ?? `call_${index}`, type: 'function', function: { name, arguments: '' } },
        ...split(argumentText(args), 64).map((piece) => ({ index, function: { arguments: piece } })),
      ].map((call) => chunk({ tool_calls: [call] })),
    );
    const counts = {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cacheRead ?? 0 },
    };
    return [
      [chunk({ role: 'assistant', content: '' }), ...pieces.map((content) => chunk({ content }))],
      [
        ...callChunks,
        chunk({}, calls.length > 0 && finish === 'stop' ? 'tool_calls' : FINISH[finish]),
        ...(raw.stream_options?.include_usage ? [{ choices: [], usage: counts }] : []),
      ],
    ];
  },
};

function readMessages(messages: Wire[]): SeenMessage[] {
  const waiting = new Map<string, string>();
  const seen = messages.map(({ role, content: sent, tool_calls, tool_call_id }): SeenMessage => {
    const content = Array.isArray(sent) ? sent.map(({ text }) => text).join('') : sent;
    if (role === 'tool') {
      const name = waiting.get(tool_call_id);
      demand(waiting.delete(tool_call_id), `No call with the id ${tool_call_id} is waiting`);
      return { role, name, text: content };
    }
    demand(waiting.size === 0, 'Each tool call needs a tool message straight after it');
    demand(role === 'user' || role === 'assistant', `Unexpected role ${role}`);
    demand(typeof content === 'string' || tool_calls, 'content must be a string');
    if (role === 'user') return { role, text: content };
    demand(tool_calls?.length !== 0, 'tool_calls must not be an empty array');
    const calls = (tool_calls ?? []).map(({ id, function: call }: Wire) => {
      demand(id && id.length <= 40 && !waiting.has(id), `Invalid or repeated call id ${id}`);
      demand(TOOL_NAME.test(call.name), `Invalid tool name ${call.name}`);
      waiting.set(id, call.name);
      return { name: call.name, args: JSON.parse(call.arguments) };
    });
    return { role, text: content ?? '', calls };
  });
  demand(waiting.size === 0, 'Each tool call needs a tool message straight after it');
  return seen;
}
