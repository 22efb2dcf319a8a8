import { armatureHome } from '../config/paths.js';
import type { Settings } from '../config/schema.js';
import { sealKey } from '../config/seal-key.js';
import { secretValues } from '../config/secrets.js';
import type { Agent as RuntimeAgent } from '../runtime/agent.js';
import { cachedModel } from '../runtime/context/cached-model.js';
import { InputError } from '../runtime/errors.js';
import { knownSecrets } from '../runtime/known-secrets.js';
import type { Model } from '../runtime/model.js';
import type { Runtime } from '../runtime/turn.js';
import { masksOf } from '../solidx/secrets.js';
import { graphAgent, runtimeAgent } from './adapt.js';
import type { Agent } from './agent.js';
import { Graph } from './graph.js';
import type { RunnerOptions } from './options.js';

const MODES = ['confirm', 'human', 'yolo'];
const REMEDIES = { modelCalls: 'Raise limits.modelCalls.', cost: 'Raise limits.cost.' };
const DECISIONS = ['allow', 'interrupt', 'reject'];

/** What the app makes from settings, made from code. It reads no settings file. */
export function runtimeFor<Input>(target: Agent | Graph<unknown, Input>, options: RunnerOptions): Runtime {
  const { store, mode = 'confirm', rules = [], limits = {}, secrets = [], env = process.env } = options ?? {};
  if (!store) throw new InputError("A runner needs a store, as in { store: sqliteStore('runs.db') }.");
  if (!MODES.includes(mode)) throw new InputError(`The mode must be one of ${MODES.join(', ')}.`);
  if (rules.some(({ tool, decision }) => !tool || !DECISIONS.includes(decision)))
    throw new InputError(`Each rule needs a tool and a decision: ${DECISIONS.join(', ')}.`);
  if (!(target instanceof Graph) && !target?.model)
    throw new InputError('A runner takes an agent, a chain, or a graph that has been compiled.');

  const agents = target instanceof Graph ? target.parts.agents : [target];
  const team: [RuntimeAgent, ...RuntimeAgent[]] =
    target instanceof Graph
      ? [graphAgent(target.parts), ...agents.map(runtimeAgent)]
      : [runtimeAgent(target)];
  const settings = agents.flatMap(({ model }) => (isModel(model) ? [] : [model]));
  const hidden = secrets
    ? [...secrets.filter(Boolean), ...secretValues(settings as unknown as Settings, env)]
    : [];
  const known = knownSecrets(masksOf({}, hidden), sealKey(armatureHome(), env.ARMATURE_SEAL_KEY));
  const redact = known.mask;
  const models = new Map<string, Model>();
  const open = async (model: Agent['model']): Promise<Model> => {
    const connected = isModel(model) ? model : await (await import('./models.js')).connectModel(model, env);
    return options.cache ? cachedModel(connected, options.cache, redact) : connected;
  };

  return {
    store,
    agents: async () => team,
    async modelFor(name) {
      const { model } = agents.find((agent) => agent.name === name) as Agent;
      const known = models.get(name) ?? (await open(model));
      models.set(name, known);
      return known;
    },
    observe: options.tracing?.observe,
    policy: () => ({ mode, rules }),
    limits: () => ({ modelCalls: limits.modelCalls ?? 100, cost: limits.cost ?? 5, remedies: REMEDIES }),
    redact,
    secrets: () => known,
  };
}

function isModel(model: Agent['model']): model is Model {
  return typeof model === 'object' && 'generate' in model;
}
