import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from './sources.js';

const NAME = 'bench-model';

/** Each program with a home and a working folder of its own, set up for the model at `url`. `loaded` shows once it takes messages. */
export function programsIn(scratch, bin, url, key = 'dummy-key') {
  const program = (name, command, loaded, files) => {
    const [home, cwd] = ['home', 'work'].map((folder) => join(scratch, name, folder));
    mkdirSync(cwd, { recursive: true });
    for (const [path, text] of Object.entries(files(cwd))) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
    }
    const env = { HOME: home, LANG: 'C.UTF-8', BENCH_API_KEY: key, PI_OFFLINE: '1' };
    return { name, command: [process.execPath, ...command], loaded, cwd, env };
  };
  return {
    armature: program('armature', [join(root, 'dist/cli.js')], / confirm · /, () => ({
      '.armature/settings.yaml': JSON.stringify({
        models: { default: { provider: 'openai', name: NAME, base_url: url, api_key: key } },
        // The scripted model would answer the extractor with the long reply too.
        memory: { extract: false },
      }),
    })),
    pi: program('pi', [join(bin, 'pi'), '--provider', 'bench', '--model', NAME], /bench-model/, () => ({
      '.pi/agent/models.json': JSON.stringify({
        providers: {
          bench: { baseUrl: url, api: 'openai-completions', apiKey: key, models: [{ id: NAME }] },
        },
      }),
    })),
    codex: program('codex', [join(bin, 'codex')], /bench-model/, (cwd) => ({
      '.codex/config.toml': `model = "${NAME}"
model_provider = "bench"
check_for_update_on_startup = false

[model_providers.bench]
name = "bench"
base_url = "${url}"
env_key = "BENCH_API_KEY"
wire_api = "responses"

[projects.${JSON.stringify(cwd)}]
trust_level = "trusted"
`,
    })),
  };
}
