import { onTestFinished } from 'vitest';
import { runCase } from '../../eval/run-case.js';
import { startServices } from '../../eval/services.js';
import { callOf, planFor } from '../support/cli.js';
import { startModelServer } from '../support/model-server/index.js';

/** The blueprint that the case's own description of its models amounts to. */
export function blueprintOf({ module, models = {}, solution }) {
  if (solution?.blueprint) return { module: module.name, ...solution.blueprint };
  return {
    module: module.name,
    models: Object.entries(models).map(([name, { fields }]) => ({
      name,
      fields: Object.entries(fields).map(([field, { types, alias, ...rest }]) => ({
        name: field,
        type: types[0],
        ...rest,
      })),
    })),
  };
}

export function applying(blueprint) {
  const { module, models, roles, ...more } = blueprint;
  const rest = Object.keys(more).length > 0 && { more: JSON.stringify(more) };
  return [['solid_apply', { module, models, roles, ...rest, start: true }]];
}

export function referenceCalls(wanted) {
  return wanted.solution?.calls ?? (wanted.module ? applying(blueprintOf(wanted)) : []);
}

/** A model that hands every message to `agent`, which makes these calls one by one. */
export function modelThat(calls, agent = 'solidx_agent', site = '') {
  return ({ tools, messages }) => {
    if (tools.includes('plan')) return messages.at(-1).role === 'user' ? planFor(agent) : 'Done.';
    const next = calls[messages.filter(({ role }) => role === 'tool').length];
    return next ? callOf(next[0], JSON.parse(JSON.stringify(next[1]).replaceAll('{site}', site))) : 'Done.';
  };
}

export async function attempt(wanted, scriptFor, { seconds = 80 } = {}) {
  const { site, close } = await startServices();
  const server = await startModelServer('openai', scriptFor(site));
  onTestFinished(() => server.close().then(close));
  const env = { PATH: process.env.PATH, ARMATURE_CACHE: `${process.env.ARMATURE_HOME}/cache` };
  const { signal } = new AbortController();
  return runCase(wanted, { model: server.settings.models.default, env, site, seconds, signal });
}
