import { existsSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat, statfs, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { LlamaContextSequence, Token } from 'node-llama-cpp';
import { shortHash } from '../../runtime/hash.js';

/** Fewer tokens than this are not worth a file. */
const LEAST_GAIN = 64;
const MOST_BYTES = 4e9;
/** llama.cpp's file starts with a mark, a version and a count, and then the tokens, of four bytes each. */
const HEADER_BYTES = 12;

export function sharedLength(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Keeps what the model made of each agent's prompt, in one file for each system prompt. A context for each agent
 * would take gigabytes of memory, while a file is read back in a fraction of the time that evaluating takes.
 */
export class PromptCache {
  private readonly prefix: string;
  /** The file for what the sequence now holds. */
  private current: string | undefined;

  constructor(
    private readonly sequence: LlamaContextSequence,
    private readonly folder: string,
    identity: string,
  ) {
    this.prefix = `v1-${shortHash(identity)}-`;
  }

  /** Leaves the sequence with as long a start of `tokens` as can be had. The first `opening` are the agent's own. */
  async restore(tokens: Token[], opening: number): Promise<void> {
    const { sequence } = this;
    const file = join(this.folder, `${this.prefix}${shortHash(tokens.slice(0, opening).join())}.state`);
    // The folder goes when a session is deleted, and the sequence may still hold that session.
    if (this.current && file !== this.current && existsSync(this.folder)) {
      const saved = sharedLength(sequence.contextTokens, await tokensIn(this.current));
      await this.keep(sequence.nextTokenIndex - saved);
    }
    this.current = file;

    let best = { path: '', length: sharedLength(tokens, sequence.contextTokens) + LEAST_GAIN };
    for (const name of await readdir(this.folder).catch(() => [])) {
      if (!name.startsWith(this.prefix) || !name.endsWith('.state')) continue;
      const path = join(this.folder, name);
      const length = sharedLength(tokens, await tokensIn(path));
      if (length > best.length) best = { path, length };
    }
    if (best.path) await this.load(best.path);
    await sequence.adaptStateToTokens(tokens, false);
  }

  /** Saves the sequence, if that would spare enough tokens. A disk that is full or read-only costs only time. */
  async keep(gain: number): Promise<void> {
    if (gain < LEAST_GAIN || !this.current) return;
    const draft = `${this.current}.${process.pid}`;
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const { bavail, bsize } = await statfs(this.folder);
      if (bavail * bsize < MOST_BYTES) return;
      await this.sequence.saveStateToFile(draft);
      await rename(draft, this.current);
      await this.prune();
    } catch {
      await rm(draft, { force: true }).catch(() => {});
    }
  }

  private async load(path: string): Promise<void> {
    try {
      await this.sequence.clearHistory();
      // The risk is a file from another model, which the prefix rules out.
      await this.sequence.loadStateFromFile(path, { acceptRisk: true });
      await utimes(path, new Date(), new Date());
    } catch {
      await this.sequence.clearHistory();
      await rm(path, { force: true }).catch(() => {});
    }
  }

  private async prune(): Promise<void> {
    const paths = (await readdir(this.folder)).map((name) => join(this.folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, ...(await stat(path)) })));
    let bytes = 0;
    for (const { path, size } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
      bytes += size;
      if (bytes > MOST_BYTES) await rm(path, { force: true });
    }
  }
}

async function tokensIn(path: string): Promise<Int32Array> {
  const file = await open(path).catch(() => undefined);
  if (!file) return new Int32Array();
  try {
    const header = Buffer.alloc(HEADER_BYTES);
    await file.read(header, 0, HEADER_BYTES, 0);
    const tokens = new Int32Array(Math.min(header.readUInt32LE(8), 2 ** 20));
    await file.read(tokens, 0, tokens.byteLength, HEADER_BYTES);
    return tokens;
  } finally {
    await file.close();
  }
}
