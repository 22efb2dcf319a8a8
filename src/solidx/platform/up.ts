import { trustInstalledCode } from '../../config/trust.js';
import { counted, plainText } from '../../runtime/text.js';
import { recoverChangeset } from '../changeset/index.js';
import { withLock } from '../lock.js';
import { settleTables } from '../migrate/after-start.js';
import { pendingMigrations, runPending } from '../migrate/pending.js';
import { type Project, projectAt } from '../project.js';
import { hasStockPassword, replaceStockPassword } from './admin.js';
import { API_LOG, apiIsCurrent, checkApiPort, startApi, stopApi } from './api.js';
import { build } from './build.js';
import { configure } from './configure.js';
import { describeDatabase, ensureDatabase } from './database.js';
import { ENV_FILE, readEnv, synchronizes } from './env.js';
import { digest } from './fingerprint.js';
import { ensureInstalled } from './npm.js';
import { type Proof, type ProvedModel, prove } from './prove.js';
import { readEntities, rehearse, rememberStarted } from './rehearse.js';
import { ADMIN_PASSWORD_KEY, apiOrigin } from './rest.js';
import { type ModelRoute, modelRoutes } from './routes.js';
import { planSeed, seed } from './seed.js';
import type { RunOptions } from './stage.js';
import { readRecord, statePath, writeRecord } from './state.js';

const MOST_MODELS_LISTED = 40;

export interface UpResult extends Proof {
  apiUrl: string;
  docsUrl: string;
  database: string;
  built: boolean;
  seeded: string[];
  started: boolean;
  /** The administrator has the password that SolidX gives to every project. */
  stockPassword: boolean;
}

/** Brings the running API in line with the project's files, doing only the stages that this needs. */
export function up(project: Project, options: RunOptions = {}): Promise<UpResult> {
  return withLock(statePath(project, 'up'), options, async () => {
    // It runs far more of the project than any preview does.
    trustInstalledCode(project.root);
    // A change that was cut short must not be built half-written.
    await recoverChangeset(project);
    await configure(project);
    await ensureInstalled(project, options);
    // An install may have changed which core this is.
    return runStages(projectAt(project.root) ?? project, options);
  });
}

async function runStages(project: Project, options: RunOptions): Promise<UpResult> {
  const routes = modelRoutes(project);
  await checkApiPort(project);
  await ensureDatabase(project, options);
  // Read before the build, so that a change written during it is not taken for done.
  const plan = await planSeed(project);
  const entities = readEntities(project);
  const built = await build(project, options);
  const migrations = synchronizes(project) ? [] : await pendingMigrations(project, options);
  const started = plan.modules.length + migrations.length > 0 || !apiIsCurrent(project);
  if (started) {
    await rehearse(project, entities, options);
    options.signal?.throwIfAborted();
    // Both seeding and starting make the tables follow the new build, so the old one must be gone.
    await stopApi(project);
    await runPending(project, migrations, options);
    if (plan.modules.length > 0) await seed(project, plan, options);
    await startApi(project, options);
    rememberStarted(project, entities);
    await settleTables(project, options);
  }
  await replaceStockPassword(project);
  const proof = await proofFor(project, routes, started, options);
  const env = readEnv(project);
  const origin = apiOrigin(project);
  return {
    apiUrl: `${origin}/api`,
    docsUrl: `${origin}/docs`,
    database: describeDatabase(env),
    built,
    seeded: plan.modules,
    started,
    stockPassword: !proof.signInProblem && hasStockPassword(env),
    ...proof,
  };
}

/** A proof holds while the same process runs, and the administrator's password is the same. */
async function proofFor(
  project: Project,
  routes: ModelRoute[],
  started: boolean,
  options: RunOptions,
): Promise<Proof> {
  const fingerprint = digest(readEnv(project));
  const last = readRecord<{ fingerprint: string; proof: Proof }>(project, 'proof');
  if (!started && last?.fingerprint === fingerprint) return last.proof;
  writeRecord(project, 'proof', undefined);
  const proof = await prove(project, routes, options);
  writeRecord(project, 'proof', { fingerprint, proof });
  return proof;
}

export function describeUp(result: UpResult): string {
  const addresses = [
    `  API       ${result.apiUrl}`,
    `  Docs      ${result.docsUrl}`,
    `  Database  ${result.database}`,
    `  Log       ${API_LOG}`,
  ];
  const sections = [[headline(result), ...addresses], describeModels(result), describeAccess(result)];
  return plainText(sections.map((lines) => lines.join('\n')).join('\n\n'));
}

function headline({ built, seeded, started }: UpResult): string {
  if (!started) return 'The API is running, and nothing has changed.';
  const done = [built && 'built', seeded.length > 0 && `seeded ${seeded.join(', ')}`, 'started'];
  return `The API is running (${done.filter(Boolean).join('; ')}).`;
}

function describeModels({ models, apiUrl }: UpResult): string[] {
  if (models.length === 0)
    return ['There are no models yet. Describe some in the chat, or run "armature apply FILE".'];
  // What went unproved comes first, so that the cut never hides it.
  const listed = models
    .toSorted((a, b) => Number(a.proof === 'read') - Number(b.proof === 'read'))
    .slice(0, MOST_MODELS_LISTED);
  const width = Math.max(...listed.map(({ model }) => model.length));
  const detail = ({ proof, path }: ProvedModel): string => {
    if (proof === 'none') return 'no route: it has no controller, so its code is still to be generated';
    return `${apiUrl}${path}${proof === 'route' ? ' (the route answers; its records were not read)' : ''}`;
  };
  const read = models.filter(({ proof }) => proof === 'read').length;
  return [
    `${read} of ${counted(models.length, 'model')} proved by a request for their records:`,
    ...listed.map((model) => `  ${model.model.padEnd(width)}  ${detail(model)}`),
    ...(models.length > listed.length
      ? [`  … and ${models.length - listed.length} more, listed in the docs`]
      : []),
  ];
}

function describeAccess({ models, seeded, apiUrl, signInProblem, stockPassword }: UpResult): string[] {
  if (signInProblem) return [`No request could be made as the administrator. ${signInProblem}`];
  const read = models.filter(({ proof }) => proof === 'read');
  const path = (read.find(({ module }) => seeded.includes(module)) ?? read[0])?.path ?? '/iam/me';
  return [
    `The administrator's password is ${ADMIN_PASSWORD_KEY} in ${ENV_FILE}.${stockPassword ? ' It is the same in every SolidX project, so change it before you deploy.' : ''} Try:`,
    `  curl -H "Authorization: Bearer $(armature token)" ${apiUrl}${path}`,
    'Stop it with "armature down".',
  ];
}
