import { messageOf } from '../../runtime/errors.js';
import { databaseEnv, usesPrivateDatabase } from '../../solidx/platform/configure.js';
import { isRunning } from '../../solidx/platform/daemon.js';
import {
  codeOf,
  connectDatabase,
  describeDatabase,
  NO_SUCH_DATABASE,
} from '../../solidx/platform/database.js';
import { ENV_FILE, usesPostgres } from '../../solidx/platform/env.js';
import type { Project } from '../../solidx/project.js';
import type { Part, Verdict } from './check.js';
import { projectOf } from './project.js';

export const database: Part = (subject) => {
  try {
    const project = projectOf(subject);
    const remedy = `Start that server, or correct the DEFAULT_DATABASE_ settings in ${ENV_FILE}.`;
    return project ? [{ name: 'Database', essential: true, remedy, run: () => ask(project) }] : [];
  } catch {
    // The project's own check says why it cannot be read.
    return [];
  }
};

async function ask(project: Project): Promise<Verdict> {
  if (!usesPostgres(project)) return { status: 'off', detail: 'It is not PostgreSQL, so it was not checked' };
  const env = databaseEnv(project);
  if (!env) return { status: 'off', detail: 'None yet', remedy: '"armature up" makes a private one.' };
  const place = describeDatabase(env);
  if (usesPrivateDatabase(env) && !isRunning(project, 'postgres')) {
    return { status: 'off', detail: `Stopped: ${place}`, remedy: '"armature up" starts it.' };
  }
  try {
    await (await connectDatabase(project)).end();
    return { status: 'ok', detail: place };
  } catch (error) {
    if (codeOf(error) !== NO_SUCH_DATABASE) throw new Error(`${place}: ${messageOf(error) || codeOf(error)}`);
    return { status: 'off', detail: `${place} does not exist yet`, remedy: '"armature up" creates it.' };
  }
}
