import { join, resolve } from 'node:path';
import { InputError, messageOf } from '../runtime/errors.js';
import type { Rule } from '../runtime/policy.js';
import { describeProblem, parseSettings, requireValid } from './check.js';
import { parseDotenv } from './dotenv.js';
import { readConfigFile } from './files.js';
import { harmlessIn, offeredBy, onlyForServers } from './folder-env.js';
import { modelFor } from './models.js';
import { armatureHome } from './paths.js';
import { PROJECT_SETTINGS, parseProjectSettings } from './project.js';
import { providerWithKey } from './providers.js';
import type { Settings } from './schema.js';
import { isTrusted } from './trust.js';
import { overridesIn } from './variables.js';

type Env = NodeJS.ProcessEnv;

export interface LoadedSettings {
  settings: Settings;
  /** The settings file, which need not exist. */
  file: string;
  /** The given environment, with what the `.env` files may add to it. */
  env: Env;
  warnings: string[];
  /** The folder whose `.env` was looked at, and the names in it that count only once it is trusted. */
  folderEnv: {
    folder: string;
    names: string[];
    /** Those of `names` that nothing but a server reads. */
    forServers: string[];
  };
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
  const ownParsed = parseSettings(text ?? '', own, overridesIn(own));
  const harmless = harmlessIn(offeredFor(''), own, ownParsed.settings);
  const envFor = (settingsText: string): Env =>
    withFallbacks(own, folderText && trusted(cwd, '.env', folderText) ? offeredFor(settingsText) : harmless);

  let env = envFor(text ?? '');
  let parsed = folderText ? parseSettings(text ?? '', env, overridesIn(env)) : ownParsed;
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
  const names = Object.keys(offeredFor(bothTexts)).filter((name) => !harmless[name]);
  const folderEnv = { folder: cwd, names, forServers: onlyForServers(names, bothTexts) };
  return { settings, file, env, warnings, folderEnv, projectRules };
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
