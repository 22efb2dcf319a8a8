import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from './cleanup.js';
import { loadSources, root } from './sources.js';

const { startModelServer, trustInstalledCode } = await loadSources([
  'test/support/model-server/index',
  'src/config/trust',
]);

/** An empty home and a trusted folder, at the same paths each time, with a scripted model and what the scenario prepares. */
export async function newPlace(scenario, { scratch, size, via, profile }) {
  const top = join(scratch, 'place');
  const [home, folder] = [join(top, '.armature'), join(top, 'app')];
  for (const path of [home, folder]) mkdirSync(path, { recursive: true });
  onTestFinished(() => rmSync(top, { recursive: true, force: true, maxRetries: 3 }));
  let script = [];
  const model = await startModelServer('openai', (request) =>
    Array.isArray(script) ? script[model.requests.length - 1] : script(request),
  );
  onTestFinished(() => model.close());

  const place = {
    size,
    /** The name of the interface, floor or peer. */
    via,
    home,
    folder,
    /** Its `requests` are what it was sent. */
    model,
    /** Written to the home's settings file after `prepare`. Memory would take replies from the script. */
    settings: { ...model.settings, memory: { enabled: false }, embeddings: { provider: 'none' } },
    env: {
      PATH: process.env.PATH,
      HOME: top,
      LANG: 'C.UTF-8',
      ARMATURE_HOME: home,
      ARMATURE_CACHE: process.env.ARMATURE_CACHE ?? join(root, 'node_modules/.cache/armature'),
    },
    /** The id of the session that the drivers go on in. They set it when they begin one, but for the chat and `headless`. */
    session: undefined,
    /** `untimed(work)` leaves a part of the work out of the times. */
    untimed: undefined,
    nodeOptions: profile ? ['--cpu-prof', '--cpu-prof-dir', join(profile, `${via}-${size}`)] : [],
    program: () => [process.execPath, ...place.nodeOptions, join(root, 'dist/cli.js')],
    /** Runs the built program with execa, and throws if it fails. */
    run(args, options = {}) {
      const [node, ...leading] = place.program();
      const stdin = options.input === undefined ? 'ignore' : 'pipe';
      const { env } = place;
      return execa(node, [...leading, ...args], { cwd: folder, env, extendEnv: false, stdin, ...options });
    },
  };
  await scenario.prepare?.(place);
  script = (await scenario.model?.(place)) ?? script;
  writeFileSync(join(home, 'settings.yaml'), JSON.stringify(place.settings));
  trustInstalledCode(folder, place.env);
  return place;
}
