import { groupBy } from 'lodash-es';
import { agentNames } from '../../config/agent-names.js';
import { modelFor } from '../../config/models.js';
import { NoModelError } from '../../providers/target.js';
import { type Model, ModelError, type ModelRequest } from '../../runtime/model.js';
import { configured, type Verdict } from './check.js';

const MAIN_AGENTS = ['planning_agent', 'solidx_agent'];
/** A model on the user's own machine may have to load first. */
const SECONDS = 120;

const PROBE: ModelRequest = {
  system: 'You answer by calling a tool.',
  tools: [
    {
      name: 'save_word',
      description: 'Save a word.',
      parameters: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
    },
  ],
  messages: [{ role: 'user', text: 'Call save_word with the word "ready".' }],
};

export const models = configured((app) => {
  const { enabled, extract } = app.settings.memory;
  const users = [...agentNames(), ...(enabled && extract ? ['extractor'] : [])];
  const groups = Object.values(groupBy(users, (agent) => JSON.stringify(modelFor(app.settings, agent))));
  return groups.map((agents) => ({
    name: 'Model',
    essential: agents.some((agent) => MAIN_AGENTS.includes(agent)),
    seconds: SECONDS,
    remedy: `The model${groups.length > 1 ? ` of ${agents.join(', ')}` : ''} is chosen with /model in the chat, or under models in ${app.loaded.file}.`,
    run: (signal) =>
      app
        .modelFor(agents[0] ?? '')
        .then((model) => probe(model, signal))
        .catch(verdictOn),
  }));
});

async function probe(model: Model, signal: AbortSignal): Promise<Verdict> {
  if (model.needsInstalling?.()) {
    const remedy = 'Your first request installs it. Run this again afterwards.';
    return { status: 'warning', detail: `${model.id} is not installed yet, so it was not tried`, remedy };
  }
  const began = performance.now();
  const { calls } = await model.generate(PROBE, { signal, onText(): void {}, onWarning(): void {} });
  if (!calls.some(({ name, args }) => name === 'save_word' && typeof args === 'object')) {
    throw new Error(
      `${model.id} answers, but did not call the tool that it was told to. Choose one that can call tools.`,
    );
  }
  const seconds = ((performance.now() - began) / 1000).toFixed(1);
  const small = model.small ? '. As a small model it is given less to do, unless you set small: false' : '';
  return { status: 'ok', detail: `${model.id} answers and calls tools (${seconds} s)${small}` };
}

function verdictOn(error: unknown): Verdict {
  if (error instanceof ModelError && error.busy)
    return {
      status: 'warning',
      detail: error.message,
      remedy: 'It is only busy. Run this again in a while.',
    };
  if (!(error instanceof NoModelError)) throw error;
  return {
    status: 'fault',
    detail: `Armature needs a model, and no API key is set. ${error.ollama}`,
    remedy: 'Run "armature" and type /model: it needs no key.',
  };
}
