import { modelFor, successorOf } from '../config/models.js';
import {
  keyVariable,
  PROVIDER_NAMES,
  PROVIDERS,
  type ProviderName,
  providerWithKey,
} from '../config/providers.js';
import type { ModelSettings, Settings } from '../config/schema.js';
import { InputError } from '../runtime/errors.js';
import type { Target } from './adapter.js';
import { CATALOG, downloadSize } from './local/catalog.js';

export type Choice = ModelSettings & { provider: ProviderName; name: string; guessed: boolean };

/** The settings' model, or else that of the first key found. Ollama is the guess when there is none. */
export function chooseModel(settings: Settings, agent: string, env: NodeJS.ProcessEnv): Choice {
  const model = modelFor(settings, agent);
  const known = model.provider ?? providerWithKey(env);
  const provider = known ?? 'ollama';
  const name = successorOf(model) ?? model.name ?? PROVIDERS[provider].defaultModel ?? '';
  return { ...model, provider, name, guessed: !known };
}

export function targetOf(choice: Choice, env: NodeJS.ProcessEnv): Target {
  const facts = PROVIDERS[choice.provider];
  const address = choice.base_url ?? env[facts.urlVariable]?.trim();
  // An api_key that came out empty still rules out the usual variable, whose key may be for another server.
  const variable = choice.api_key === undefined ? keyVariable(choice.provider, env) : undefined;
  const api_key = (variable ? env[variable]?.trim() : choice.api_key) || undefined;
  const keySource = api_key && (variable ?? 'api_key in the settings');

  if (!api_key && !address && facts.keyVariables.length > 0) {
    const remedy =
      choice.api_key === undefined
        ? `Set ${facts.keyVariables.join(' or ')}, or api_key in the settings.`
        : 'api_key in the settings is empty: set the variable that it refers to.';
    throw new InputError(`${choice.provider}/${choice.name} needs an API key. ${remedy}`);
  }
  if (api_key && /[^ -~]/.test(api_key)) {
    throw new InputError(
      `${keySource} has a line break or another character that no key has. Copy it again.`,
    );
  }
  const url = serverUrl(address || facts.url, facts.url, choice.base_url ? 'base_url' : facts.urlVariable);
  return { ...choice, url, api_key, keySource, env };
}

export class NoModelError extends InputError {
  constructor(
    message: string,
    /** Why Ollama, which is tried last, would not do. */
    readonly ollama: string,
  ) {
    super(message);
  }
}

export function noModel(cause: string, settingsFile: string): NoModelError {
  const keys = PROVIDER_NAMES.flatMap((provider) => {
    const { title, keyVariables } = PROVIDERS[provider];
    const variable = keyVariables.find((name) => name.startsWith(provider.toUpperCase()));
    return variable ? `  export ${variable}=...`.padEnd(33) + title : [];
  });
  const [usual, smaller] = CATALOG.map((model) => `${model.name} (${downloadSize(model)})`);
  return new NoModelError(
    [
      'Armature needs a model. Set one of these keys, in your shell or in a .env file:',
      ...keys,
      `Or use Ollama, which needs no key. ${cause}`,
      `Or run an open model here, with no key and no server: set models.default.provider to local in ${settingsFile}, or`,
      '  export ARMATURE_MODELS__DEFAULT__PROVIDER=local',
      `The next task then downloads ${usual} or, where that cannot be had or memory is short, ${smaller}.`,
      'Any other server can be named in the same file.',
    ].join('\n'),
    cause,
  );
}

// OLLAMA_HOST is often just a host, or a host and a port.
function serverUrl(address: string, usual: string, source: string): string {
  const bare = !address.includes('://');
  const { protocol, hostname, port } = new URL(usual);
  const url = URL.parse(bare ? `${protocol}//${address.startsWith(':') ? hostname : ''}${address}` : address);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError(`${source} is not an http or https address.`);
  if (url.username || url.password) throw new InputError(`${source} must not hold a password. Use api_key.`);
  if (bare && !/:\d+(\/|$)/.test(address)) url.port = port;
  return url.href.replace(/\/+$/, '');
}
