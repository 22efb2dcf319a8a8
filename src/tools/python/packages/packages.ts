import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../../config/replace-file.js';
import { InputError } from '../../../runtime/errors.js';
import type { ToolContext } from '../../../runtime/tool.js';
import { type IndexAddress, indexAddress } from './index-url.js';
import { parseRequirement, type Requirement } from './requirement.js';
import { type Source, solve, Unsolvable } from './solve.js';
import { releaseOf, sha256Of, type Wheel } from './wheel.js';

/** What a person is asked to approve. */
export interface Download {
  index: string;
  names: string[];
}

/** Wheels from the user's index. Those that were approved once are kept, and need no network again. */
export class Packages {
  private readonly index: IndexAddress;
  private readonly folder: string;
  private readonly python: string;

  constructor(
    pyodide: string,
    cache: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.index = indexAddress(env);
    // Apart for each index, since one name can be two packages.
    this.folder = join(cache, 'wheels-v1', sha256Of(this.index.url).slice(0, 16));
    this.python = JSON.parse(readFileSync(join(pyodide, 'pyodide-lock.json'), 'utf8')).info.python;
  }

  /** It does not ask the index: even a name is not sent before approval. */
  async needs(packages: readonly string[]): Promise<Download | undefined> {
    const wanted = packages.map(parseRequirement);
    if (await this.cached(wanted)) return undefined;
    return { index: this.index.url, names: [...new Set(wanted.map(({ name }) => name))] };
  }

  async wheels(
    packages: readonly string[],
    approved: Download | undefined,
    { signal, onStatus }: Pick<ToolContext, 'signal' | 'onStatus'>,
  ): Promise<Wheel[]> {
    const wanted = packages.map(parseRequirement);
    const cached = await this.cached(wanted);
    if (cached) return cached;
    if (approved?.index !== this.index.url)
      throw new InputError(
        'The package index or the cache has changed since the preview. Make the call again.',
      );

    const { indexSource } = await import('./index-source.js');
    const { python, env } = this;
    const wheels = await solve(wanted, indexSource(this.index, { python, env, signal, onStatus }), python);
    for (const { name, sha256, filename, bytes } of wheels)
      replaceFile(join(this.folder, name, `${sha256}@${filename}`), bytes);
    onStatus('Running');
    return wheels;
  }

  private async cached(wanted: readonly Requirement[]): Promise<Wheel[] | undefined> {
    try {
      return await solve(wanted, cacheSource(this.folder), this.python);
    } catch (error) {
      if (error instanceof Unsolvable) return undefined;
      throw error;
    }
  }
}

/** Each file is named by its hash, and one that no longer matches it is not there. */
function cacheSource(folder: string): Source<Wheel> {
  return {
    async releases(name) {
      const entries = existsSync(join(folder, name)) ? readdirSync(join(folder, name)) : [];
      return entries.flatMap((entry) => {
        const [sha256 = '', filename = ''] = entry.split('@');
        const release = releaseOf(name, filename, sha256);
        if (!release) return [];
        const bytes = readFileSync(join(folder, name, entry));
        return sha256Of(bytes) === sha256 ? [{ ...release, bytes }] : [];
      });
    },
    bytes: async ({ bytes }) => bytes,
  };
}
