import { estimateTokens } from '../runtime/context/tokens.js';
import type { Model, ModelReply } from '../runtime/model.js';
import type { Adapter, Answer, Attempt, OpenAdapter, Target } from './adapter.js';
import { promptTokens } from './fit.js';
import { preparePrompt } from './history.js';
import { costOf, listedContextLength } from './prices.js';
import { exchange } from './transport.js';
import { unquoted } from './unquote.js';

/** Puts what all providers share around one provider's adapter. */
export async function connect(requested: Target): Promise<Model> {
  // The bundler makes a chunk of each file that this pattern matches, so it needs their real ending.
  const { open }: { open: OpenAdapter } = await import(`./adapters/${requested.provider}.ts`);
  const adapter = await open(requested);
  const target = { ...requested, name: adapter.name };
  const { provider, name } = target;
  const { env: _env, api_key: _key, keySource: _source, ...settings } = target;
  let notice = target.small === undefined ? smallNotice(`${provider}/${name}`, adapter) : undefined;
  return {
    id: `${provider}/${name}`,
    settings,
    contextLength: adapter.contextLength ?? target.context_length ?? listedContextLength(target),
    small: target.small ?? adapter.small ?? false,
    needsInstalling: adapter.needsInstalling,
    async generate(request, options): Promise<ModelReply> {
      const { prompt, seal } = preparePrompt(request, { provider, model: name });
      const send = (fetch: Attempt['fetch']): Promise<Answer> => adapter.send(prompt, { ...options, fetch });
      const { choseToAnswer: _chose, ...sent } = await (adapter.serverless
        ? send(fetch)
        : exchange(target, options.signal, send));
      if (notice) options.onWarning(notice);
      notice = undefined;
      const answer = { ...sent, calls: sent.calls.map((call) => unquoted(call, prompt.tools)) };
      const { usage, text, calls } = answer;
      return {
        ...answer,
        native: seal(answer),
        usage: usage ?? { input: promptTokens(prompt), output: estimateTokens([text, calls]) },
        cost: adapter.free && !target.price ? 0 : usage ? costOf(target, usage) : null,
      };
    },
  };
}

/** Whoever chose a `local` model was told that it can do less. */
function smallNotice(id: string, { small, whySmall, serverless }: Adapter): string | undefined {
  if (whySmall)
    return `${id} is treated as a small model and given less to do, since ${whySmall}. Give it a larger context, or set small: false in its settings.`;
  if (!small || serverless) return undefined;
  return `${id} is a small model, so it is not offered views, roles, files or the shell. To offer it everything, set small: false in its settings.`;
}
