import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { readConfigFile } from '../src/config/files.js';
import { armatureHome, cacheFolder } from '../src/config/paths.js';

/** They would bring the developer's own project, database, settings or telemetry into a case. */
const FOREIGN =
  /^(ARMATURE_(?!MODELS__DEFAULT__(?!NAME|PROVIDER))\w+__|SOLIDX_|MSWEA_|OTEL_|WANDB_|DEFAULT_DATABASE_|DATABASE_URL$)/;

/**
 * Leaves this process the developer's keys and downloads, and nothing else of theirs.
 * A copy would not do: the project's database and its trust are found through the process's own variables.
 */
export function isolateProcess(): NodeJS.ProcessEnv {
  const { env } = process;
  const saved = parse(readConfigFile(join(armatureHome(), '.env')) ?? '');
  for (const [name, value] of Object.entries(saved)) env[name] ||= value;
  for (const name of Object.keys(env)) if (FOREIGN.test(name)) delete env[name];
  const home = mkdtempSync(join(tmpdir(), 'armature-eval-home-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true }));
  return Object.assign(env, { ARMATURE_CACHE: cacheFolder(), ARMATURE_HOME: home });
}
