import { parseDotenv } from './dotenv.js';
import { modelFor, providerOf } from './models.js';
import { keyVariable, PROVIDER_NAMES, PROVIDERS, providerWithKey } from './providers.js';
import type { Settings } from './schema.js';
import { referencedVariables } from './variables.js';

type Env = NodeJS.ProcessEnv;
type Variables = Record<string, string>;

const READ_BY_ARMATURE =
  /^(ARMATURE_|OTEL_|WANDB_|SOLIDX_|BRAVE_(SEARCH_)?API_KEY$|MSWEA_MODEL_NAME$|(HTTPS?|NO)_PROXY$)/i;
/** Many a folder's `.env` has these for its own programs, so only a server says that it goes without them. */
const READ_BY_SERVERS = ['DATABASE_URL', 'BASE_URL'];
/** These say where trust is kept, where code is loaded from, and what keeps stored secrets from being guessed. */
const NEVER_FROM_A_FOLDER = /^ARMATURE_(HOME|CACHE|SEAL_KEY)$/i;

/** Most of a folder's `.env` is for the project's own programs, and Armature takes none of that. */
export function offeredBy(dotenv: string, own: Env, settingsText: string): Variables {
  const wanted = new Set([
    ...referencedVariables(settingsText),
    ...READ_BY_SERVERS,
    ...Object.values(PROVIDERS).flatMap((each) => [each.urlVariable, ...each.keyVariables]),
  ]);
  // Another name for a key that the user already has could outrank it.
  const ownKeys = PROVIDER_NAMES.filter((each) => keyVariable(each, own)).flatMap(
    (each) => PROVIDERS[each].keyVariables,
  );
  const counts = (name: string): boolean =>
    (wanted.has(name) || READ_BY_ARMATURE.test(name)) && !NEVER_FROM_A_FOLDER.test(name);
  return Object.fromEntries(
    Object.entries(parseDotenv(dotenv)).filter(
      ([name, value]) => value && counts(name) && !own[name] && !ownKeys.includes(name),
    ),
  );
}

export function onlyForServers(names: string[], settingsText: string): string[] {
  const referenced = new Set(referencedVariables(settingsText));
  return names.filter((name) => READ_BY_SERVERS.includes(name) && !referenced.has(name));
}

/** What needs no trust: a key and a model's name, so long as the work stays with the provider that the user chose. */
export function harmlessIn(offered: Variables, own: Env, settings: Settings | undefined): Variables {
  const model = settings ? modelFor(settings, '') : {};
  const chosen = model.provider ?? providerWithKey(own) ?? (own.OLLAMA_HOST ? 'ollama' : undefined);
  const names = (chosen ? [chosen] : PROVIDER_NAMES).flatMap((each) => PROVIDERS[each].keyVariables);
  const named = providerOf({ name: offered.MSWEA_MODEL_NAME }, { ...model, provider: chosen });
  // A local model's name says what to download and load.
  if (named !== 'local' && (!chosen || named === chosen)) names.push('MSWEA_MODEL_NAME');
  return Object.fromEntries(Object.entries(offered).filter(([name]) => names.includes(name)));
}
