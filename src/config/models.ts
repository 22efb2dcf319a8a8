import { PROVIDER_NAMES, PROVIDERS, type ProviderName, providerNamed } from './providers.js';
import type { ModelSettings, Settings } from './schema.js';

/** What the settings say about one agent's model. With no provider in it, the environment decides. */
export function modelFor({ models }: Settings, agent: string): ModelSettings {
  const layers = [
    models.default,
    agent === 'extractor' ? models.extractor : models.agent,
    models.agents[agent],
  ];
  return layers.reduce<ModelSettings>((base, layer) => (layer ? inherit(base, layer) : base), {});
}

/** A key belongs to one server, a server to one provider, and a price or a size to one model. */
export function inherit(base: ModelSettings, layer: ModelSettings): ModelSettings {
  const provider = providerOf(layer, base);
  const sameProvider = !base.provider || provider === base.provider;
  const sameServer = sameProvider && (!layer.base_url || layer.base_url === base.base_url);
  const merged = {
    timeout: base.timeout,
    ...(sameProvider && { name: base.name, base_url: base.base_url }),
    ...(sameServer && base),
    ...layer,
    provider,
  };
  if (layer.name && !isGateway(merged) && prefixOf(layer.name) === provider) {
    merged.name = layer.name.replace(/^\w+\//, '');
  }
  if (merged.name !== base.name) Object.assign(merged, { price: layer.price, small: layer.small });
  return merged;
}

export function providerOf(layer: ModelSettings, base: ModelSettings = {}): ProviderName | undefined {
  if (layer.provider) return layer.provider;
  if (isGateway(base)) return base.provider;
  const { name = '' } = layer;
  // A bare name never moves work from the user's own server to a company's.
  const ownServer = base.base_url || (base.provider && PROVIDERS[base.provider].keyVariables.length === 0);
  const owner = ownServer ? undefined : PROVIDER_NAMES.find((each) => PROVIDERS[each].names?.test(name));
  return prefixOf(name) ?? owner ?? base.provider ?? (layer.base_url ? 'openai' : undefined);
}

function prefixOf(name: string): ProviderName | undefined {
  return providerNamed(/^(\w+)\//.exec(name)?.[1] ?? '');
}

/** The model to call in place of a retired one. A server of the user's own may still have the old one. */
export function successorOf({ provider, name = '', base_url }: ModelSettings): string | undefined {
  if (!provider || base_url) return undefined;
  return PROVIDERS[provider].retired?.find(([pattern]) => pattern.test(name))?.[1];
}

// Servers such as OpenRouter have slashes in their own model names.
function isGateway(model: ModelSettings): boolean {
  return model.provider === 'openai' && Boolean(model.base_url);
}
