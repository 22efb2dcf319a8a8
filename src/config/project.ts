import { join } from 'node:path';
import { InputError } from '../runtime/errors.js';
import type { Rule } from '../runtime/policy.js';
import { describeProblem, parseSettings, requireValid } from './check.js';
import { type Data, expand, isData, type Override } from './variables.js';
import { YamlText } from './yaml.js';

export const PROJECT_SETTINGS = '.armature/settings.yaml';
export const PROJECT_WORKFLOWS = '.armature/workflows';

/** Where sessions and traces go, who may connect, and the look of the chat stay the user's own. */
const SECTIONS = [
  'models',
  'agent',
  'policy',
  'agent_prompts',
  'mcp_servers',
  'memory',
  'python',
  'search',
  'context',
];

export interface ProjectSettings {
  /** Each entry of a section replaces the user's whole, so that the user's key never goes with the project's server. */
  overrides: Override[];
  /** They join the user's, and so cannot lift a restriction of theirs. */
  rules: Rule[];
  warnings: string[];
}

export function parseProjectSettings(root: string, text: string, env: NodeJS.ProcessEnv): ProjectSettings {
  const file = join(root, PROJECT_SETTINGS);
  const parsed = parseSettings(text, env, []);
  const { policy } = requireValid(file, parsed);
  const data = expand(new YamlText(text).data() ?? {}, env, []) as Data;
  const foreign = Object.keys(data).filter((section) => !SECTIONS.includes(section));
  if (foreign.length > 0) {
    throw new InputError(
      `${file}: a project cannot set ${foreign.join(', ')}. Move that to your own settings. It can set ${SECTIONS.join(', ')}.`,
    );
  }
  const overrides = Object.entries(data).flatMap(([section, entries]) =>
    section === 'policy' || !isData(entries)
      ? []
      : Object.entries(entries).map(([key, value]) => ({ variable: file, path: [section, key], value })),
  );
  return {
    overrides,
    rules: policy.rules,
    warnings: parsed.problems.map((each) => describeProblem(file, each)),
  };
}
