import { closest, distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { agentNames } from './agent-names.js';
import { inherit, modelFor, successorOf } from './models.js';
import { type ModelSettings, type Settings, settingsJsonSchema } from './schema.js';

export type Path = readonly PropertyKey[];

/** Something wrong at a place in the settings. The text never quotes a value that could be a secret. */
export interface Finding {
  severity: 'error' | 'warning';
  path: Path;
  message: string;
}

const KINDS: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  string: 'text (put it in quotes)',
  array: 'a list',
};

export function dotted(path: Path): string {
  return path.join('.') || 'The file';
}

export function explainIssue(issue: z.core.$ZodIssue): Finding[] {
  const { path } = issue;
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownKey(path, key, keysAt(path)));
  return [{ severity: 'error', path, message: `${dotted(path)} ${requirement(issue)}.` }];
}

/** What is wrong with settings that have the right shape. */
export function reviewSettings(settings: Settings): Finding[] {
  const { agents, ...general } = settings.models;
  const unknownAgents = (path: Path, byAgent: object): Finding[] =>
    Object.keys(byAgent)
      .filter((name) => !agentNames().includes(name))
      .map((name) => unknownKey(path, name, agentNames()));
  const defaultModel = inherit({}, general.default);
  return [
    ...unknownAgents(['models', 'agents'], agents),
    ...unknownAgents(['agent_prompts'], settings.agent_prompts),
    ...settings.policy.rules.flatMap(({ agent }, index) =>
      misspeltAgent(['policy', 'rules', index, 'agent'], agent),
    ),
    ...Object.entries(general).flatMap(([slot, layer]) =>
      reviewModel(['models', slot], layer, slot === 'default' ? defaultModel : inherit(defaultModel, layer)),
    ),
    ...Object.entries(agents).flatMap(([name, layer]) =>
      reviewModel(['models', 'agents', name], layer, modelFor(settings, name)),
    ),
  ];
}

function reviewModel(path: Path, layer: ModelSettings, model: ModelSettings): Finding[] {
  if (layer.api_key && !model.provider) {
    const message = `${dotted(path)} has an api_key but no provider. Say whose key it is.`;
    return [{ severity: 'error', path: [...path, 'api_key'], message }];
  }
  const successor = layer.name && successorOf(model);
  if (!successor) return [];
  const message = `${model.name} is retired, so ${successor} is used. Change the name to keep it or choose another.`;
  return [{ severity: 'warning', path: [...path, 'name'], message }];
}

function misspeltAgent(path: Path, agent: string | undefined): Finding[] {
  const meant = agent && nearMiss(agent, agentNames());
  if (!meant || meant === agent) return [];
  return [{ severity: 'error', path, message: `There is no agent "${agent}". Did you mean ${meant}?` }];
}

function requirement(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'is missing';
      return `must be ${KINDS[issue.expected] ?? 'a set of "key: value" lines'}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      if (issue.origin === 'string') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    default:
      return issue.message;
  }
}

// Going on without a misspelt key would do what the user did not mean, and could widen a rule.
function unknownKey(parent: Path, key: string, known: string[]): Finding {
  const path = [...parent, key];
  const meant = nearMiss(key, known);
  const severity = meant || parent[0] === 'policy' ? 'error' : 'warning';
  const remedy = meant ? `Did you mean ${meant}?` : `The keys here are ${known.join(', ')}.`;
  const ignored = severity === 'warning' ? ' and is ignored' : '';
  return { severity, path, message: `${dotted(path)} is not a setting${ignored}. ${remedy}` };
}

function nearMiss(word: string, known: string[]): string | undefined {
  const lower = word.toLowerCase();
  const best = closest(lower, known);
  return distance(lower, best) <= (best.length > 3 ? 2 : 1) ? best : undefined;
}

function keysAt(path: Path): string[] {
  let schema = settingsJsonSchema();
  for (const key of path) {
    schema = (schema.properties?.[String(key)] ??
      schema.items ??
      schema.additionalProperties) as typeof schema;
  }
  return Object.keys(schema.properties ?? {});
}
