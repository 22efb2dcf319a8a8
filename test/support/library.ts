import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Runner, sqliteStore } from '../../src/library/index.js';
import { tempFolder } from './temp.js';

/** A model whose reply, a text or some fields, is a function of the request. */
export function modelThat(answer) {
  const requests = [];
  return {
    id: 'test/model',
    requests,
    async generate(request, options) {
      requests.push(structuredClone(request));
      const reply = await answer(request, options);
      const fields = typeof reply === 'string' ? { text: reply } : reply;
      return { text: '', calls: [], finish: 'stop', usage: { input: 10, output: 5 }, cost: 0.01, ...fields };
    },
  };
}

/** Makes the one call, then answers with its result. */
export const modelCalling = (name, args) =>
  modelThat(({ messages }) => messages.at(-1).results?.[0].text ?? { calls: [{ name, args }] });

export const storeFile = () => join(tempFolder(), 'runs.db');

/** Runners that are given one `file` share nothing else, as those of two processes would. */
export function runnerOf(target, { file = storeFile(), ...options } = {}) {
  const runner = new Runner(target, { store: sqliteStore(file), ...options });
  onTestFinished(() => runner.close());
  return runner;
}
