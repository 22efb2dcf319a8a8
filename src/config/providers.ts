export interface ProviderFacts {
  /** As users know it. */
  title: string;
  /** Other spellings of `provider`, which also serve as prefixes of a model's name. */
  aliases: string[];
  /** In order of preference. */
  keyVariables: string[];
  urlVariable: string;
  url: string;
  /** Left out where the model is whichever one the user has installed. */
  defaultModel?: string;
  /** The names that only this provider has. */
  names?: RegExp;
  /** Names that are no longer served, each with its successor. */
  retired?: [RegExp, string][];
}

// In order of preference. Each has an adapter of the same name in src/providers/adapters.
const table = {
  gemini: {
    title: 'Gemini',
    aliases: ['google'],
    keyVariables: ['GOOGLE_GENAI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    url: 'https://generativelanguage.googleapis.com',
    defaultModel: 'gemini-3.8-flash',
    names: /^gemini-/,
    retired: [
      [/^gemini-2\.\d-flash-lite/, 'gemini-3.5-flash-lite'],
      [/^gemini-[12]\.\d-/, 'gemini-3.8-flash'],
      [/^gemini-3-pro-preview$/, 'gemini-3.1-pro-preview'],
    ],
  },
  anthropic: {
    title: 'Anthropic',
    aliases: [],
    keyVariables: ['ANTHROPIC_API_KEY'],
    urlVariable: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com',
    defaultModel: 'claude-sonnet-5-5',
    names: /^claude-/,
    retired: [
      [/^claude-(3-.*sonnet|sonnet-4(-[05])?(-\d{8})?$)/, 'claude-sonnet-5-5'],
      [/^claude-(3-opus|opus-4(-[01])?(-\d{8})?$)/, 'claude-opus-5-5'],
      [/^claude-3-.*haiku/, 'claude-haiku-5-5'],
    ],
  },
  openai: {
    title: 'OpenAI',
    aliases: [],
    keyVariables: ['OPENAI_API_KEY'],
    urlVariable: 'OPENAI_BASE_URL',
    url: 'https://api.openai.com/v1',
    defaultModel: 'gpt-5.6-terra',
    names: /^(gpt-\d|o\d)/,
  },
  ollama: {
    title: 'Ollama',
    aliases: ['ollama_chat'],
    keyVariables: [],
    urlVariable: 'OLLAMA_HOST',
    url: 'http://127.0.0.1:11434',
  },
  // Its only server is the hub that models are downloaded from.
  local: {
    title: 'Local model',
    aliases: [],
    keyVariables: [],
    urlVariable: 'HF_ENDPOINT',
    url: 'https://huggingface.co',
  },
} satisfies Record<string, ProviderFacts>;

export type ProviderName = keyof typeof table;
export const PROVIDERS: Record<ProviderName, ProviderFacts> = table;
export const PROVIDER_NAMES = Object.keys(table) as ProviderName[];

export function providerNamed(word: string): ProviderName | undefined {
  return PROVIDER_NAMES.find((name) => [name, ...PROVIDERS[name].aliases].includes(word.toLowerCase()));
}

/** The variable that holds this provider's key, if one is set. */
export function keyVariable(provider: ProviderName, env: NodeJS.ProcessEnv): string | undefined {
  return PROVIDERS[provider].keyVariables.find((name) => env[name]?.trim());
}

export function providerWithKey(env: NodeJS.ProcessEnv): ProviderName | undefined {
  return PROVIDER_NAMES.find((provider) => keyVariable(provider, env));
}
