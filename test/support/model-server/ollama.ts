import { type Dialect, demand, isObject, type SeenMessage, schemasIn, type Wire } from './script.js';

export interface InstalledModel {
  name: string;
  capabilities?: string[];
  contextLength?: number;
  parameters?: number;
  size?: number;
  remote_host?: string;
}

export function ollama(installed: InstalledModel[] = [{ name: 'qwen3:8b' }]): Dialect {
  const find = (name: string) => {
    demand(/^[\w./:-]+$/.test(name), 'invalid model name');
    const model = installed.find((each) => [name, `${name}:latest`].includes(each.name));
    demand(model, `model '${name}' not found`, 404);
    return { capabilities: ['completion', 'tools'], contextLength: 131_072, ...model };
  };
  return {
    model: installed[0]?.name ?? '',
    basePath: '',
    contentType: 'application/x-ndjson',
    frame: (event) => `${JSON.stringify(event)}\n`,
    error: (_status, message) => ({ error: message }),

    lookUp({ path, body }) {
      if (path === '/api/tags') {
        return {
          models: installed.map(({ name, size = 1, remote_host }) => ({
            name,
            model: name,
            size,
            remote_host,
          })),
        };
      }
      if (path !== '/api/show') return undefined;
      const { capabilities, contextLength, parameters = 8.2e9, remote_host } = find(body.model);
      const model_info = {
        'general.architecture': 'qwen3',
        'general.parameter_count': parameters,
        'qwen3.context_length': contextLength,
      };
      return { capabilities, model_info, remote_host };
    },

    read({ path, body }) {
      demand(path === '/api/chat', '404 page not found', 404);
      const { capabilities } = find(body.model);
      demand(body.stream, 'This server only streams');
      demand(!body.tools?.length || capabilities.includes('tools'), `${body.model} does not support tools`);
      demand(!body.think || capabilities.includes('thinking'), `${body.model} does not support thinking`);
      demand(capabilities.includes('completion'), `"${body.model}" does not support chat`);
      // Ollama itself would lose these without a word, which is worse than refusing.
      demand(body.options?.num_ctx, 'With no num_ctx the window may be as small as 4096');
      const promptTokens = JSON.stringify([body.messages, body.tools]).length / 4;
      demand(promptTokens <= body.options.num_ctx, 'the input length exceeds the context length');
      const tools = (body.tools ?? []).map(({ function: { name, parameters } }: Wire) => {
        for (const schema of schemasIn(parameters)) {
          demand(isObject(schema), `${name}: cannot unmarshal a property`);
          for (const key of ['$ref', 'oneOf', 'allOf', 'const'])
            demand(!(key in schema), `${name}: ${key} would be lost`);
        }
        return name;
      });
      const system = body.messages[0]?.role === 'system' ? body.messages[0].content : '';
      return {
        model: body.model,
        system,
        tools,
        messages: body.messages.slice(system ? 1 : 0).map(readMessage),
      };
    },

    stream({ pieces, calls, finish, usage }, { model }) {
      const chunk = (message: object) => ({
        model,
        message: { role: 'assistant', content: '', ...message },
        done: false,
      });
      const callChunks = calls.map(({ name, args = {}, id }, index) =>
        chunk({ tool_calls: [{ id: id ?? `call_${index}`, function: { index, name, arguments: args } }] }),
      );
      const end = {
        ...chunk({}),
        done: true,
        done_reason: finish === 'length' ? 'length' : 'stop',
        prompt_eval_count: usage.input || undefined,
        eval_count: usage.output || undefined,
      };
      return [pieces.map((content) => chunk({ content })), [...callChunks, end]];
    },
  };
}

function readMessage({ role, content: text, tool_calls = [], tool_name }: Wire): SeenMessage {
  demand(typeof text === 'string', 'cannot unmarshal content into a string');
  if (role === 'user') return { role, text };
  if (role === 'tool') {
    demand(tool_name, 'A tool message must name its tool');
    return { role, name: tool_name, text };
  }
  const calls = tool_calls.map(({ function: call }: Wire) => {
    demand(isObject(call.arguments), 'cannot unmarshal arguments into an object');
    return { name: call.name, args: call.arguments };
  });
  return { role, text, calls };
}
