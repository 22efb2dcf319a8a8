import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RollingFile } from 'pino-roll';

const RANKS = { debug: 0, info: 1, warning: 2, error: 3 };
const FORMAT_VERSION = 1;
const FILE_SIZE = '5m';
const FILES_KEPT = 5;
const LONGEST_VALUE = 4000;

export type LogLevel = keyof typeof RANKS;

/** An Error among the fields is written with its stack. */
export type Log = Record<
  'debug' | 'info' | 'warn' | 'error',
  (message: string, fields?: Record<string, unknown>) => void
>;

export interface LogOptions {
  folder: string;
  level: LogLevel;
  redact(text: string): string;
}

/** JSON lines in rotating files. Nothing is loaded or opened before the first line, and no failure reaches the caller. */
export function openLog({ folder, level: least, redact }: LogOptions): Log & { close(): Promise<void> } {
  let file: Promise<RollingFile | undefined> | undefined;

  const clean = (_key: string, value: unknown): unknown => {
    const plain = value instanceof Error ? (value.stack ?? value.message) : value;
    return typeof plain === 'string' ? redact(plain).slice(0, LONGEST_VALUE) : plain;
  };
  const writer =
    (level: LogLevel): Log['info'] =>
    (message, fields) => {
      if (RANKS[level] < RANKS[least]) return;
      const head = { v: FORMAT_VERSION, time: new Date(), level, pid: process.pid, message };
      file ??= openFile(folder).catch(() => undefined);
      file
        .then((opened) => opened?.write(`${JSON.stringify({ ...head, ...fields, ...head }, clean)}\n`))
        .catch(() => {});
    };

  return {
    debug: writer('debug'),
    info: writer('info'),
    warn: writer('warning'),
    error: writer('error'),
    async close(): Promise<void> {
      const closing = file;
      file = Promise.resolve(undefined);
      await closing?.then((opened) => opened?.end()).catch(() => {});
    },
  };
}

// Files are numbered and never renamed, and a line is one append, so processes can share the folder.
async function openFile(folder: string): Promise<RollingFile> {
  const { default: roll } = await import('pino-roll');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const file = await roll({
    file: join(folder, 'armature.log'),
    size: FILE_SIZE,
    limit: { count: FILES_KEPT, removeOtherLogFiles: true },
    sync: true,
    mode: 0o600,
  });
  return file.on('error', () => {});
}
