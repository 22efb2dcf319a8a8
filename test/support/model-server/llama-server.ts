import { openai } from './openai.js';
import { type Dialect, demand } from './script.js';

export interface LlamaModel {
  parameters: number;
  contextLength: number;
  /** Whether its template has a place for tools. */
  tools: boolean;
}

/** llama.cpp's server with one model, which answers to any name. */
export function llamaServer({ parameters, contextLength, tools }: LlamaModel): Dialect {
  const model = 'served.gguf';
  return {
    ...openai,
    model,
    lookUp({ path }) {
      if (path === '/v1/models')
        return { data: [{ id: model, owned_by: 'llamacpp', meta: { n_params: parameters } }] };
      if (!path.startsWith('/props')) return undefined;
      return {
        default_generation_settings: { n_ctx: contextLength },
        chat_template_caps: { supports_tools: tools },
      };
    },
    read(incoming) {
      const { body } = incoming;
      demand(!(body.tools && body.grammar), 'Cannot use custom grammar constraints with tools.');
      // The real one drops them without a word, which is worse than refusing.
      demand(tools || !body.tools, 'The template has no place for tools');
      const tokens = Math.ceil(JSON.stringify([body.messages, body.tools]).length / 4);
      demand(
        tokens < contextLength,
        `request (${tokens} tokens) exceeds the available context size (${contextLength} tokens), try increasing it`,
      );
      return openai.read(incoming);
    },
  };
}
