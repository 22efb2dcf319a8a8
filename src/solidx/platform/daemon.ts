import { type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sendSignal } from '../../runtime/processes.js';
import type { Project } from '../project.js';
import { requirePosix } from './program.js';
import { readRecord, statePath, writeRecord } from './state.js';

const POLL_MS = 25;
const START_LIMIT_MS = 180_000;
const STOP_LIMIT_MS = 15_000;

export type DaemonName = 'api' | 'postgres';

interface DaemonRecord {
  pid: number;
  /** Also on the process's command line: a pid alone may be anyone's after a reboot. */
  mark: string;
  /** The inode of the state folder, so that a copy of the project does not claim the original's processes. */
  owner: number;
}

export interface DaemonSpec extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  command: string;
  /** The arguments, one of which must contain `mark`. */
  args: (mark: string) => string[];
  /** Passed on as descriptors 3 and up. */
  descriptors?: number[];
  isReady: () => Promise<boolean>;
}

/** Starts a server that outlives Armature. If it does not get ready, it is stopped and this gives false. */
export async function startDaemon(
  project: Project,
  name: DaemonName,
  spec: DaemonSpec,
  signal?: AbortSignal,
): Promise<boolean> {
  requirePosix();
  const { command, args, descriptors = [], isReady, ...options } = spec;
  const mark = `armature-${randomUUID()}`;
  const log = openSync(logPath(project, name), 'w', 0o600);
  const child = spawn(command, args(mark), {
    ...options,
    detached: true,
    stdio: ['ignore', log, log, ...descriptors],
  });
  closeSync(log);
  await once(child, 'spawn');
  child.unref();
  writeRecord(project, name, { pid: child.pid, mark, owner: statSync(statePath(project)).ino });

  const deadline = Date.now() + START_LIMIT_MS;
  while (child.exitCode === null && child.signalCode === null && !signal?.aborted && Date.now() < deadline) {
    if (await isReady()) return true;
    await sleep(POLL_MS);
  }
  await stopDaemon(project, name);
  signal?.throwIfAborted();
  return false;
}

export function isRunning(project: Project, name: DaemonName): boolean {
  return runningPid(project, name) !== undefined;
}

/** Gives false if it was not running. */
export async function stopDaemon(project: Project, name: DaemonName): Promise<boolean> {
  const pid = runningPid(project, name);
  if (pid === undefined) return false;
  // To PostgreSQL, SIGINT is a clean shutdown that does not wait for clients, and SIGQUIT an immediate one.
  const signals = name === 'postgres' ? (['SIGINT', 'SIGQUIT'] as const) : (['SIGTERM', 'SIGKILL'] as const);
  for (const signal of signals) {
    sendSignal(name === 'postgres' ? pid : -pid, signal);
    for (const deadline = Date.now() + STOP_LIMIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      if (!isRunning(project, name)) return true;
    }
  }
  throw new Error(`Process ${pid} (${name}) does not stop. End it yourself, and try again.`);
}

export function logPath(project: Project, name: DaemonName): string {
  return statePath(project, `${name}.log`);
}

/** Empty if there is no such process. */
export function commandLineOf(pid: number): string {
  if (process.platform !== 'linux') {
    return spawnSync('ps', ['-ww', '-o', 'command=', '-p', String(pid)], { encoding: 'utf8' }).stdout ?? '';
  }
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

function runningPid(project: Project, name: DaemonName): number | undefined {
  const record = readRecord<DaemonRecord>(project, name);
  if (!record?.mark || record.owner !== statSync(statePath(project)).ino) return undefined;
  return commandLineOf(record.pid).includes(record.mark) ? record.pid : undefined;
}
