import {
  chownSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { withLock } from '../lock.js';
import type { Project } from '../project.js';
import { DATA_FOLDER } from './configure.js';
import { commandLineOf, isRunning, logPath, startDaemon } from './daemon.js';
import { type Env, readEnv, updateEnv } from './env.js';
import { freePort, LOOPBACK } from './ports.js';
import { postgresBinaries, serverAccount } from './postgres-binaries.js';
import { causeIn, runProgram } from './program.js';
import { type RunOptions, StageError } from './stage.js';
import { statePath } from './state.js';

const LOCALE = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
const SERVER_PROCESS = { cwd: '/', env: { LC_ALL: LOCALE, PATH: process.env.PATH } };

interface Cluster {
  /** Holds `data`, which appears only once it is complete. */
  folder: string;
  descriptor: number;
  /** The same folder, as the server reaches it. */
  serverPath: string;
  binaries: string;
}

/** Starts the project's own PostgreSQL unless it is running, making it first if need be. */
export function startPrivateDatabase(project: Project, options: RunOptions): Promise<void> {
  return withLock(statePath(project, 'postgres'), options, () => start(project, options));
}

async function start(project: Project, options: RunOptions): Promise<void> {
  if (isRunning(project, 'postgres')) return;
  const folder = join(dirname(statePath(project)), 'postgres');
  const versionFile = join(folder, 'data', 'PG_VERSION');
  const major = existsSync(versionFile) ? readFileSync(versionFile, 'utf8').trim() : undefined;
  const binaries = await postgresBinaries(major, options);
  options.onProgress?.('Starting the private database');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  handToServer(folder);
  const descriptor = openSync(folder, 'r');
  try {
    // `nobody` may be unable to pass the folders above the project, so it is handed this one already open.
    const serverPath = serverAccount() && process.platform === 'linux' ? '/proc/self/fd/3' : folder;
    const cluster = { folder, descriptor, serverPath, binaries };
    if (major === undefined) await initialise(cluster, readEnv(project), options.signal);
    await serve(project, cluster, options.signal);
  } finally {
    closeSync(descriptor);
  }
}

async function initialise(cluster: Cluster, env: Env, signal?: AbortSignal): Promise<void> {
  const { folder, serverPath } = cluster;
  const passwordFile = join(folder, 'password');
  rmSync(join(folder, 'draft'), { recursive: true, force: true });
  writeFileSync(passwordFile, env.DEFAULT_DATABASE_PASSWORD ?? '', { mode: 0o600 });
  handToServer(passwordFile);
  const { ok, output } = await runProgram(
    join(cluster.binaries, 'initdb'),
    [
      `--pgdata=${serverPath}/draft`,
      `--username=${env.DEFAULT_DATABASE_USER}`,
      `--pwfile=${serverPath}/password`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      `--locale=${LOCALE}`,
    ],
    { ...SERVER_PROCESS, ...serverAccount(), stdio: ['ignore', 'pipe', 'pipe', cluster.descriptor], signal },
  ).finally(() => rmSync(passwordFile));
  if (!ok) throw new StageError('database', causeIn(output), 'Mend that, and run "armature up".');
  renameSync(join(folder, 'draft'), join(folder, 'data'));
}

async function serve(project: Project, cluster: Cluster, signal?: AbortSignal): Promise<void> {
  const pidFile = join(cluster.folder, 'data', 'postmaster.pid');
  const pidFileLines = (): string[] => (existsSync(pidFile) ? readFileSync(pidFile, 'utf8').split('\n') : []);
  // After a reboot the old pid may be another program's, which PostgreSQL would take for a live server.
  if (!/postgres|postmaster/.test(commandLineOf(Number(pidFileLines()[0])))) rmSync(pidFile, { force: true });
  const [otherPid] = pidFileLines();

  const configured = Number(readEnv(project).DEFAULT_DATABASE_PORT || 0);
  const port = await freePort([configured]);
  if (port !== configured) updateEnv(project, { DEFAULT_DATABASE_PORT: String(port) });

  const started = await startDaemon(
    project,
    'postgres',
    {
      ...SERVER_PROCESS,
      ...serverAccount(),
      command: join(cluster.binaries, 'postgres'),
      args: (mark) => [
        ...['-D', `${cluster.serverPath}/data`],
        `--port=${port}`,
        `--listen_addresses=${LOOPBACK}`,
        '--unix_socket_directories=',
        `--cluster_name=${mark}`,
      ],
      descriptors: [cluster.descriptor],
      isReady: async () => {
        const lines = pidFileLines();
        return lines[0] !== otherPid && lines[7]?.trim() === 'ready';
      },
    },
    signal,
  );
  if (started) return;
  const log = readFileSync(logPath(project, 'postgres'), 'utf8');
  throw new StageError(
    'database',
    causeIn(log),
    `Its data is in ${DATA_FOLDER}. Mend that, and run "armature up".`,
  );
}

function handToServer(path: string): void {
  const account = serverAccount();
  if (account) chownSync(path, account.uid, account.gid);
}
