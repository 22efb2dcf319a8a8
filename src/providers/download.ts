import { createHash } from 'node:crypto';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { mkdir, open, rename, rm, statfs } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { fetch } from 'undici';
import { messageOf } from '../runtime/errors.js';
import { formatBytes } from './local/catalog.js';
import { dispatcherFor } from './transport.js';

export interface HubModel {
  name: string;
  revision: string;
  files: HubFile[];
}

interface HubFile {
  path: string;
  bytes: number;
  sha256: string;
}

export interface DownloadOptions {
  /** What the user knows the model as. */
  title: string;
  /** What to do if the hub fails, besides naming a mirror. */
  remedy: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onProgress(status: string): void;
}

const SILENCE_SECONDS = 30;
const PROBE_MS = 10_000;
const LOCK_POLL_MS = 500;

/** Fetches the files that `folder` lacks, going on from where an earlier try ended. Each appears whole and checked, or not at all. */
export async function download(model: HubModel, folder: string, options: DownloadOptions): Promise<void> {
  const { title, remedy, env, signal, onProgress } = options;
  const total = model.files.reduce((sum, { bytes }) => sum + bytes, 0);
  const step = total > 1e9 ? 1 : 20;
  let shown = -1;
  let finished = 0;
  const report = (bytes: number): void => {
    const percent = Math.floor((((finished + bytes) / total) * 100) / step) * step;
    if (percent !== shown) onProgress(`Downloading ${title}, once (${formatBytes(total)}): ${percent}%`);
    shown = percent;
  };

  await exclusively(folder, options, async () => {
    await requireRoom(folder, bytesToFetch(model, folder), title);
    try {
      for (const file of model.files) {
        const path = join(folder, file.path);
        if (!existsSync(path)) await fetchFile(addressOf(model, file, env), file, path, options, report);
        finished += file.bytes;
      }
    } catch (error) {
      signal.throwIfAborted();
      const cause = messageOf((error as Error).cause ?? error);
      throw new Error(
        `${model.name} could not be downloaded from ${hubName(env)}: ${cause}. Set HF_ENDPOINT to a mirror, or ${remedy}.`,
      );
    }
  });
}

/** Why the hub will not hand over the model, if it says so. No answer at all is no refusal. */
export async function refusalOf(model: HubModel, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const response = await fetch(addressOf(model, model.files.at(-1) as HubFile, env), {
    method: 'HEAD',
    dispatcher: dispatcherFor(env),
    signal: AbortSignal.timeout(PROBE_MS),
  }).catch(() => undefined);
  const refused = response && [401, 403, 404, 410, 451].includes(response.status);
  return refused ? `${hubName(env)} answers ${response.status} for it` : undefined;
}

export function bytesToFetch({ files }: HubModel, folder: string): number {
  const lacking = ({ path, bytes }: HubFile): number =>
    existsSync(join(folder, path)) ? 0 : bytes - sizeOf(join(folder, `${path}.part`));
  return files.reduce((sum, file) => sum + lacking(file), 0);
}

export async function requireRoom(folder: string, bytes: number, title: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= bytes) return;
  throw new Error(
    `There is no room for ${title}: it needs ${formatBytes(bytes)}, and the disk of ${folder} has ${formatBytes(bavail * bsize)} free. Make room, or set ARMATURE_CACHE to a folder on another disk.`,
  );
}

/** Two programs that wrote to one unfinished file would spoil it. */
export async function exclusively(
  folder: string,
  { title, signal, onProgress }: Pick<DownloadOptions, 'title' | 'signal' | 'onProgress'>,
  work: () => Promise<void>,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  while (true) {
    // A lock that lapsed while the laptop slept is no reason to stop: the hash has the last word.
    const release = await lock(folder, { onCompromised() {} }).catch((error) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (release) return work().finally(() => release().catch(() => {}));
    onProgress(`Waiting for another Armature, which is fetching ${title}`);
    await sleep(LOCK_POLL_MS, undefined, { signal });
  }
}

async function fetchFile(
  address: string,
  file: HubFile,
  path: string,
  options: DownloadOptions,
  report: (bytes: number) => void,
): Promise<void> {
  const part = `${path}.part`;
  await mkdir(dirname(path), { recursive: true });
  let had = sizeOf(part);
  report(had);
  while (had < file.bytes) {
    // A connection that brought something before it broke is worth another.
    const failure = await append(address, file, part, options, report).catch((error) => error);
    if (sizeOf(part) <= had || options.signal.aborted) throw failure ?? new Error(`${file.path} ended early`);
    had = sizeOf(part);
  }
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(part, { highWaterMark: 1 << 20, signal: options.signal }))
    hash.update(chunk);
  if (hash.digest('hex') === file.sha256) return rename(part, path);
  await rm(part);
  throw new Error(`${file.path} arrived damaged`);
}

async function append(
  address: string,
  file: HubFile,
  part: string,
  { env, signal }: DownloadOptions,
  report: (bytes: number) => void,
): Promise<void> {
  const stalled = new AbortController();
  const silence = setTimeout(
    () => stalled.abort(new Error(`nothing came for ${SILENCE_SECONDS} seconds`)),
    SILENCE_SECONDS * 1000,
  );
  try {
    const had = sizeOf(part);
    const response = await fetch(address, {
      headers: had > 0 ? { range: `bytes=${had}-` } : {},
      dispatcher: dispatcherFor(env),
      signal: AbortSignal.any([signal, stalled.signal]),
    });
    if (!response.ok) throw new Error(`it answered ${response.status} for ${file.path}`);
    // A mirror that knows no ranges starts again.
    let filled = response.status === 206 ? had : 0;
    const handle = await open(part, filled > 0 ? 'a' : 'w');
    try {
      for await (const chunk of response.body ?? []) {
        filled += chunk.length;
        if (filled > file.bytes) {
          await handle.truncate();
          throw new Error(`${file.path} is longer than it should be`);
        }
        await handle.appendFile(chunk);
        silence.refresh();
        report(filled);
      }
      // After a power cut, the file could have its name and not its bytes.
      await handle.sync();
    } finally {
      await handle.close();
    }
  } finally {
    clearTimeout(silence);
    stalled.abort();
  }
}

function hubOf(env: NodeJS.ProcessEnv): string {
  return (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

function hubName(env: NodeJS.ProcessEnv): string {
  return URL.parse(hubOf(env))?.host ?? 'HF_ENDPOINT';
}

function addressOf({ name, revision }: HubModel, { path }: HubFile, env: NodeJS.ProcessEnv): string {
  return `${hubOf(env)}/${name}/resolve/${revision}/${path}`;
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}
