import { PROVIDERS } from '../config/providers.js';
import type { Target } from './adapter.js';
import { connect } from './connect.js';
import { CATALOG } from './local/catalog.js';
import { bearer, exchange } from './transport.js';

const LIST_SECONDS = 5;

/** The names to offer. Ollama and servers of the user's own are asked; the companies' current models are known. */
export async function modelNames(target: Target): Promise<string[]> {
  const { provider, url } = target;
  const { defaultModel = [], retired = [], url: usual } = PROVIDERS[provider];
  if (provider === 'local') return CATALOG.map(({ name }) => name);
  if (provider !== 'ollama' && (provider !== 'openai' || url === usual))
    return [...new Set([defaultModel, retired.map(([, successor]) => successor)].flat())];

  const headers = bearer(target);
  const listed = await exchange({ ...target, timeout: LIST_SECONDS }, undefined, async (fetch) => {
    const response = await fetch(`${url}/${provider === 'ollama' ? 'api/tags' : 'models'}`, { headers });
    return (await response.json()) as { models?: { name: string }[]; data?: { id: string }[] };
  });
  return (listed.data?.map(({ id }) => id) ?? listed.models?.map(({ name }) => name) ?? []).map(String);
}

/** One short call. It offers a tool, since a model that cannot call tools is of no use here. */
export async function testModel(
  target: Target,
  signal: AbortSignal,
  onStatus?: (text: string) => void,
): Promise<void> {
  // That it answers is enough, and a model on a CPU takes its time over each word.
  const model = await connect(target.provider === 'local' ? { ...target, max_output_tokens: 16 } : target);
  const parameters = { type: 'object', properties: { text: { type: 'string' } } };
  await model.generate(
    {
      system: 'This is a test of the connection.',
      tools: [{ name: 'note', description: 'Not needed for this test.', parameters }],
      messages: [{ role: 'user', text: 'Answer with the word OK.' }],
    },
    { signal, onStatus, onText: () => {}, onWarning: () => {} },
  );
}
