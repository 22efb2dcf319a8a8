import { CORE_MODULE } from '../metadata/core.js';
import { followRemovals } from '../migrate/metadata-rows.js';
import type { Project } from '../project.js';
import { withoutSecrets } from '../secrets.js';
import { keepAdminPassword } from './admin.js';
import { compiledEntry } from './build.js';
import { usesPrivateDatabase } from './configure.js';
import { seededModules } from './database.js';
import { appEnvironment, keepingValues, readEnv } from './env.js';
import { digest, seedFingerprints } from './fingerprint.js';
import { finishSeed } from './finish-seed.js';
import { causeIn, runProgram } from './program.js';
import { bootRemedy, type RunOptions, StageError } from './stage.js';
import { readRecord, writeRecord } from './state.js';

export interface SeedPlan {
  /** The modules that changed since they were seeded into this database. */
  modules: string[];
  fingerprints: Record<string, string>;
}

export async function planSeed(project: Project): Promise<SeedPlan> {
  const fingerprints = seedFingerprints(project);
  const seeded = readRecord<SeedPlan['fingerprints']>(project, recordName(project));
  const known = await seededModules(project);
  const all = Object.keys(fingerprints);
  const changed = all.filter(
    (name) => seeded?.[name] !== fingerprints[name] || (known && !known.includes(name)),
  );
  // A module that is gone leaves rows that a seed clears away.
  const hasLostOne = Object.keys(seeded ?? {}).some((name) => !all.includes(name));
  return { modules: hasLostOne || changed.includes(CORE_MODULE) ? all : changed, fingerprints };
}

/** Runs the project's own seeder. That starts the compiled app, so the tables follow the build from here on. */
export async function seed(project: Project, plan: SeedPlan, options: RunOptions): Promise<void> {
  options.onProgress?.(`Seeding ${plan.modules.join(', ')}`);
  // A seed that stops half-way leaves these modules neither old nor new.
  const untouched = Object.entries(plan.fingerprints).filter(([name]) => !plan.modules.includes(name));
  writeRecord(project, recordName(project), Object.fromEntries(untouched));
  await followRemovals(project, `${recordName(project)}-entries`, options);
  const { output } = await runProgram(
    process.execPath,
    [...keepingValues(project), compiledEntry(project, 'main-cli'), ...seedArguments(project, plan.modules)],
    {
      cwd: project.apiDir,
      env: appEnvironment(project),
      signal: options.signal,
      onLine: (line) => keepAdminPassword(project, line),
    },
  );
  // The seeder's exit status is 0 whatever happened.
  if (!/^✔ Seeding completed/m.test(output)) throw seedFailure(withoutSecrets(output, readEnv(project)));
  await finishSeed(project, plan.modules);
  writeRecord(project, recordName(project), plan.fingerprints);
}

function seedArguments(project: Project, modules: string[]): string[] {
  const everything = modules.includes(CORE_MODULE);
  if (project.core.earlierName) {
    return everything ? ['seed'] : ['seed', '--conf', JSON.stringify({ modulesToSeed: modules })];
  }
  // Without --verbose, core's CLI hides why it could not start.
  return ['seed', '--verbose', ...(everything ? [] : ['-m', modules.join(',')])];
}

function seedFailure(output: string): StageError {
  const steps = [...output.matchAll(/^▶ (.*)/gm)];
  const last = steps.at(-1);
  const stopped = 'and run "armature up" again. The API is stopped until then.';
  if (!last) {
    return new StageError(
      'seed',
      `The app could not start:\n${causeIn(output)}`,
      `${bootRemedy(output)}, ${stopped}`,
    );
  }
  const cause = causeIn(output.slice(last.index));
  return new StageError(
    'seed',
    `It stopped at "${last[1]}":\n${cause}`,
    `Mend that module's metadata, ${stopped}`,
  );
}

/** One record for each database that the project has been pointed at. */
function recordName(project: Project): string {
  const env = readEnv(project);
  if (usesPrivateDatabase(env)) return 'seed-private';
  const database = [env.DEFAULT_DATABASE_HOST, env.DEFAULT_DATABASE_PORT, env.DEFAULT_DATABASE_NAME];
  return `seed-${digest(database).slice(0, 12)}`;
}
