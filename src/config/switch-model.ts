import { type Document, isMap, YAMLMap } from 'yaml';
import { inherit, modelFor } from './models.js';
import type { ProviderName } from './providers.js';
import type { ModelSettings, Settings } from './schema.js';

export interface ModelPick {
  provider: ProviderName;
  name: string;
}

/** The models that the settings name, the default first. */
export function configuredModels(settings: Settings): ModelSettings[] {
  return ['', ...Object.keys(settings.models.agents)].map((agent) => modelFor(settings, agent));
}

/** The model, on the server and with the key that the settings give for its provider and for no other. */
export function settingsOf(settings: Settings, { provider, name }: ModelPick): ModelSettings & ModelPick {
  const all = configuredModels(settings);
  const same = all.filter((model) => model.provider === provider);
  const base = same.find((model) => model.name === name) ?? same[0] ?? { timeout: all[0]?.timeout };
  return { ...inherit(base, { provider, name }), provider, name };
}

/** Settings under which every agent uses `model`. */
export function withOnlyModel(settings: Settings, model: ModelSettings): Settings {
  return { ...settings, models: { default: model, agents: {} } };
}

/**
 * Makes `model` the file's default. What belonged to another server or model becomes a comment, so that no key is lost,
 * and none is sent where it does not belong. `before` is the default as it is now.
 */
export function setDefaultModel(document: Document, before: ModelSettings, model: ModelSettings): void {
  const sameServer = before.provider === model.provider && before.base_url === model.base_url;
  const slot = document.hasIn(['models', 'agent', 'name']) || document.hasIn(['models', 'agent', 'provider']);
  const path = ['models', slot ? 'agent' : 'default'];
  if (!isMap(document.getIn(path))) document.setIn(path, new YAMLMap());
  const section = document.getIn(path) as YAMLMap;
  const stale = sameServer
    ? ['price', 'small'].filter(() => before.name !== model.name)
    : ['base_url', 'api_key', 'context_length', 'max_output_tokens', 'price', 'small'];
  const comments = stale
    .filter((key) => section.has(key))
    .map((key) => ` ${key}: ${JSON.stringify(section.get(key))}`);
  for (const key of stale) section.delete(key);
  if (comments.length > 0) section.commentBefore = [section.commentBefore ?? [], comments].flat().join('\n');
  section.set('provider', model.provider);
  section.set('name', model.name);
  if (model.base_url && !sameServer) section.set('base_url', model.base_url);
  if (model.api_key !== undefined) section.set('api_key', model.api_key);
}
