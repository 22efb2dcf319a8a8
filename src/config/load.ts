import { join, resolve } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { InputError, messageOf } from '../runtime/errors.js';
import type { Rule } from '../runtime/policy.js';
import { describeProblem, parseSettings, requireValid } from './check.js';
import { readConfigFile } from './files.js';
import { modelFor } from './models.js';
import { armatureHome } from './paths.js';
import { PROJECT_SETTINGS, parseProjectSettings } from './project.js';
import { keyVariable, PROVIDER_NAMES, PROVIDERS, providerWithKey } from './providers.js';
import type { Settings } from './schema.js';
import { isTrusted } from './trust.js';
import { overridesIn, referencedVariables } from './variables.js';

type Env = NodeJS.ProcessEnv;

export interface LoadedSettings {
  settings: Settings;
  /** The settings file, which need not exist. */
  file: string;
  /** The given environment, with what the `.env` files may add to it. */
  env: Env;
  warnings: string[];
  /** The folder whose `.env` was looked at, and the names in it that count once it is trusted. */
  folderEnv: { folder: string; names: string[] };
  /** Those of `policy.rules` that come from the project's settings. They stand last. */
  projectRules: Rule[];
}

export interface LoadOptions {
  file?: string;
  cwd: string;
  env: Env;
  /** The folder whose settings are the project's. The default is `cwd`. */
  rootOf?(settings: Settings, env: Env): string;
}

const READ_BY_ARMATURE =
  /_API_KEY$|^(ARMATURE_|OTEL_|WANDB_|SOLIDX_PROJECT_ROOT$|MSWEA_MODEL_NAME$|(HTTPS?|NO)_PROXY$)/i;
/** These say where trust is kept and where code is loaded from. */
const NEVER_FROM_A_FOLDER = /^ARMATURE_(HOME|CACHE)$/i;

export function loadSettings(options: LoadOptions): LoadedSettings {
  const { cwd } = options;
  const home = armatureHome(options.env);
  const file = options.file ? resolve(cwd, options.file) : join(home, 'settings.yaml');
  const text = readConfigFile(file);
  if (options.file && text === undefined) throw new InputError(`There is no settings file at ${file}.`);

  const warnings: string[] = [];
  const trusted = (root: string, path: string, content: string): boolean =>
    isTrusted(root, path, { content, env: options.env });
  const own = withFallbacks(options.env, parseDotenv(readConfigFile(join(home, '.env')) ?? ''));
  const folderText = readForeignFile(join(cwd, '.env'), warnings);
  const offeredFor = (settingsText: string): Record<string, string> =>
    offeredBy(folderText, own, settingsText);
  const envFor = (settingsText: string): Env =>
    folderText && trusted(cwd, '.env', folderText) ? withFallbacks(own, offeredFor(settingsText)) : own;

  let env = envFor(text ?? '');
  let parsed = parseSettings(text ?? '', env, overridesIn(env));
  const root = options.rootOf?.(requireValid(file, parsed), env) ?? cwd;
  const projectFile = join(root, PROJECT_SETTINGS);
  const isOwn = projectFile === file || projectFile === join(home, 'settings.yaml');
  const projectText = isOwn ? '' : readForeignFile(projectFile, warnings);
  const bothTexts = `${text ?? ''}\n${projectText}`;
  let projectRules: Rule[] = [];
  if (projectText && trusted(root, PROJECT_SETTINGS, projectText)) {
    env = envFor(bothTexts);
    const project = parseProjectSettings(root, projectText, env);
    parsed = parseSettings(text ?? '', env, [...project.overrides, ...overridesIn(env)]);
    projectRules = project.rules;
    warnings.push(...project.warnings);
  }

  const settings = requireValid(file, parsed);
  settings.policy.rules = [...settings.policy.rules, ...projectRules];
  // A key found in the folder must not draw the work away from the user's own account.
  const ownProvider = providerWithKey(own);
  if (ownProvider && ownProvider !== providerWithKey(env) && !modelFor(settings, '').provider) {
    settings.models.default.provider = ownProvider;
  }
  const problems = parsed.problems.filter(({ variable }) => variable !== projectFile);
  warnings.push(...problems.map((problem) => describeProblem(file, problem)));
  const folderEnv = { folder: cwd, names: Object.keys(offeredFor(bothTexts)) };
  return { settings, file, env, warnings, folderEnv, projectRules };
}

/** Most of a folder's `.env` is for the project's own programs, and Armature takes none of that. */
function offeredBy(dotenv: string, own: Env, settingsText: string): Record<string, string> {
  const wanted = new Set([
    ...referencedVariables(settingsText),
    ...Object.values(PROVIDERS).map((each) => each.urlVariable),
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

function withFallbacks(env: Env, fallbacks: Record<string, string>): Env {
  return { ...env, ...Object.fromEntries(Object.entries(fallbacks).filter(([name]) => !env[name])) };
}

/** A stranger's file must not be able to stop Armature from starting. */
function readForeignFile(file: string, warnings: string[]): string {
  try {
    return readConfigFile(file) ?? '';
  } catch (error) {
    warnings.push(messageOf(error));
    return '';
  }
}
