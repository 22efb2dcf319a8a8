import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../config/paths.js';
import type { Project } from '../project.js';
import { withoutSecrets } from '../secrets.js';
import { compiledEntry } from './build.js';
import { isRunning, logPath, startDaemon, stopDaemon } from './daemon.js';
import { apiPort, appEnvironment, ENV_FILE, keepingValues, readEnv } from './env.js';
import { digest, outputFingerprint, seedFingerprints } from './fingerprint.js';
import { freePort, isFree, LOOPBACK } from './ports.js';
import { causeIn } from './program.js';
import { bootRemedy, type RunOptions, StageError } from './stage.js';
import { readRecord, writeRecord } from './state.js';

export const API_LOG = '.armature/run/api.log';

interface Started {
  port: number;
  /** Absent until it has answered. */
  fingerprint?: string;
}

/** True if our API is running on today's build, metadata and settings. */
export function apiIsCurrent(project: Project): boolean {
  return runningApi(project)?.fingerprint === apiFingerprint(project);
}

function apiFingerprint(project: Project): string {
  const settings = Object.entries(readEnv(project)).filter(([key]) => !key.startsWith('SOLID_ADMIN_'));
  return digest([outputFingerprint(project), seedFingerprints(project), settings]);
}

/** Comes before the build: what holds the port may be a dev server, which a build would restart. */
export async function checkApiPort(project: Project): Promise<void> {
  const port = apiPort(readEnv(project));
  if (runningApi(project)?.port === port || (await isFree(port))) return;
  throw new StageError(
    'start',
    `  Port ${port} is in use by a program that Armature did not start for this project.`,
    `Stop that program, or set PORT in ${ENV_FILE} to a free one, such as ${await freePort([port + 10, port + 20])}.`,
  );
}

export async function startApi(project: Project, options: RunOptions): Promise<void> {
  options.onProgress?.('Starting the API');
  await checkApiPort(project);
  const env = readEnv(project);
  const port = apiPort(env);
  const fingerprint = apiFingerprint(project);
  writeRecord<Started>(project, 'started', { port });
  const started = await startDaemon(
    project,
    'api',
    {
      command: process.execPath,
      args: (mark) => [
        '--require',
        packagePath('templates', 'loopback.cjs'),
        ...keepingValues(project),
        '--require',
        packagePath('templates', 'import', 'route.cjs'),
        compiledEntry(project, 'main'),
        mark,
      ],
      cwd: project.apiDir,
      env: appEnvironment(project),
      isReady: () => accepts(port),
    },
    options.signal,
  );
  if (!started) {
    const log = withoutSecrets(readFileSync(logPath(project, 'api'), 'utf8'), env);
    throw new StageError(
      'start',
      causeIn(log),
      `${bootRemedy(log)}, and run "armature up" again. All its output is in ${API_LOG}.`,
    );
  }
  writeRecord<Started>(project, 'started', { port, fingerprint });
}

/** Gives false if it was not running. */
export async function stopApi(project: Project): Promise<boolean> {
  const port = runningApi(project)?.port;
  const stopped = await stopDaemon(project, 'api');
  // A process that is ending holds its port a moment longer than its name.
  for (let tries = 0; port && tries < 100 && !(await isFree(port)); tries++) await sleep(20);
  return stopped;
}

function runningApi(project: Project): Started | undefined {
  return isRunning(project, 'api') ? readRecord<Started>(project, 'started') : undefined;
}

function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}
