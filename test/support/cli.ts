import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { trustInstalledCode } from '../../src/config/trust.js';
import { startModelServer } from './model-server/index.js';
import { tempFolder } from './temp.js';

export const CLI = join(import.meta.dirname, '../../dist/cli.js');

/** The built program with a home of its own, none of the developer's keys, and a scripted model if given one. */
export async function armatureIn(cwd, script, { provider = 'openai', env: extra = {}, cloned = false } = {}) {
  const model = await startModelServer(provider, script ?? []);
  onTestFinished(() => model.close());
  const home = tempFolder();
  const { PATH, HOME, TMPDIR } = process.env;
  // With no script, the search for Ollama meets a server of ours that is not one.
  const env = {
    PATH,
    HOME,
    TMPDIR,
    ARMATURE_HOME: home,
    // The extractor would take replies from the script, and the embedding model is a download.
    ARMATURE_MEMORY__ENABLED: 'false',
    ARMATURE_EMBEDDINGS__PROVIDER: 'none',
    ...(script ? model.env : { OLLAMA_HOST: model.url }),
    ...extra,
  };
  // A fixture's packages are ones that its user installed, unless the test is about a stranger's clone.
  if (!cloned && existsSync(join(cwd, 'solid-api'))) trustInstalledCode(cwd, env);
  const run = (args, options = {}) =>
    execa(process.execPath, [CLI, ...args], { cwd, env, extendEnv: false, reject: false, ...options });
  const runJson = async (args, options) => {
    const result = await run([...args, '--json'], options);
    return {
      ...result,
      events: result.stdout
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    };
  };
  return { run, runJson, model, home, env };
}

export const planFor = (agent, task = 'Do it') => ({
  calls: [{ name: 'plan', args: { steps: [{ id: '1', agent, task }] } }],
});
export const callOf = (name, args) => ({ calls: [{ name, args }] });
