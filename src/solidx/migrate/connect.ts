import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type pg from 'pg';
import { InputError, messageOf } from '../../runtime/errors.js';
import { DATA_FOLDER, databaseEnv, usesPrivateDatabase } from '../platform/configure.js';
import { codeOf, connectDatabase, describeDatabase, NO_SUCH_DATABASE } from '../platform/database.js';
import { ENV_FILE } from '../platform/env.js';
import { startPrivateDatabase } from '../platform/private-database.js';
import type { RunOptions } from '../platform/stage.js';
import type { Project } from '../project.js';

/** Runs `work` on the project's PostgreSQL. Gives undefined, and makes nothing, if that was never created. */
export async function withDatabase<T>(
  project: Project,
  options: RunOptions,
  work: (client: pg.Client) => Promise<T>,
): Promise<T | undefined> {
  const client = await open(project, options);
  if (!client) return undefined;
  const cancel = (): void => void client.end();
  options.signal?.addEventListener('abort', cancel);
  try {
    return await work(client);
  } finally {
    options.signal?.removeEventListener('abort', cancel);
    await client.end();
  }
}

async function open(project: Project, options: RunOptions): Promise<pg.Client | undefined> {
  const env = databaseEnv(project);
  const hasPrivateData = existsSync(join(project.root, DATA_FOLDER, 'data'));
  if (!env && hasPrivateData)
    throw new InputError(
      `This change could erase data in ${DATA_FOLDER}, and ${ENV_FILE} has lost that database's DEFAULT_DATABASE_ settings. Restore them first.`,
    );
  if (!env) return undefined;
  if (usesPrivateDatabase(env)) {
    if (!hasPrivateData) return undefined;
    await startPrivateDatabase(project, options);
  }
  return connectDatabase(project).catch((error: unknown) => {
    if (codeOf(error) === NO_SUCH_DATABASE) return undefined;
    throw new InputError(
      `This change could erase data, and the database that would tell cannot be reached (${describeDatabase(env)}: ${messageOf(error) || codeOf(error)}). Start that server, or correct the DEFAULT_DATABASE_ settings in ${ENV_FILE}.`,
    );
  });
}
