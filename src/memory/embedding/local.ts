import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../config/paths.js';
import type { HubModel } from '../../providers/download.js';
import { Child } from '../../providers/local/child.js';
import { messageOf } from '../../runtime/errors.js';
import type { EmbedJob } from './embed.worker.js';
import type { Embedder, EmbedderOptions } from './embedder.js';

const MINI_LM: HubModel = {
  name: 'Xenova/all-MiniLM-L6-v2',
  revision: '751bff37182d3f1213fa05d7196b954e230abad9',
  files: [
    {
      path: 'tokenizer_config.json',
      bytes: 366,
      sha256: '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
    },
    {
      path: 'tokenizer.json',
      bytes: 711_661,
      sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
    },
    {
      path: 'onnx/model_quantized.onnx',
      bytes: 22_972_370,
      sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
    },
  ],
};

const IDLE_MS = 10 * 60_000;

/**
 * An ONNX model: ours from the hub, or one in a folder of the user's. It has a process of its own, which ends
 * when it is idle and starts again for the next text. A thread would keep most of its memory after it ended.
 */
export class LocalEmbedder implements Embedder {
  readonly id: string;
  readonly minSimilarity: number;
  /** Small, so that a question never waits long behind the indexing. */
  readonly batchSize = 4;
  isReady = false;
  private readonly ownFolder: string | undefined;
  private loading: Promise<void> | undefined;
  private child: Child | undefined;
  private idle: NodeJS.Timeout | undefined;
  private readonly closing = new AbortController();

  constructor(
    { model = MINI_LM.name, min_similarity = 0.3 }: EmbedderOptions,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.id = `local/${model}`;
    this.minSimilarity = min_similarity;
    this.ownFolder = model === MINI_LM.name ? undefined : model;
  }

  get needsDownload(): boolean {
    return !this.ownFolder && !MINI_LM.files.every(({ path }) => existsSync(join(this.folder, path)));
  }

  private get folder(): string {
    return this.ownFolder ?? join(cacheFolder(this.env), 'models', MINI_LM.name, MINI_LM.revision);
  }

  load(onProgress: (status: string) => void): Promise<void> {
    this.loading ??= this.start(onProgress).catch((error) => {
      this.loading = undefined;
      throw error;
    });
    return this.loading;
  }

  async embed(texts: string[], _purpose?: unknown, interrupt?: AbortSignal): Promise<number[][]> {
    const signal = AbortSignal.any([this.closing.signal, interrupt ?? []].flat());
    signal.throwIfAborted();
    if (!this.child?.isAlive) this.child = new Child('embed.worker.js');
    const { child, folder } = this;
    clearTimeout(this.idle);
    this.idle = setTimeout(() => child.stop(), IDLE_MS).unref();
    try {
      return await child.ask({ folder, texts } satisfies EmbedJob, { signal });
    } catch (error) {
      signal.throwIfAborted();
      this.isReady = false;
      this.loading = undefined;
      if (!child.isAlive) throw new Error("The embedding model's process ended. Memory may be short.");
      await child.stop();
      const remedy = this.ownFolder
        ? 'embeddings.model must be a folder with tokenizer.json, tokenizer_config.json and onnx/model_quantized.onnx.'
        : 'Delete that folder to download it again.';
      throw new Error(`The model in ${folder} failed: ${messageOf(error)}. ${remedy}`);
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    clearTimeout(this.idle);
    await this.child?.stop();
  }

  private async start(onProgress: (status: string) => void): Promise<void> {
    if (this.needsDownload) {
      const { download } = await import('../../providers/download.js');
      const words = { title: 'the embedding model', remedy: 'choose another embeddings.provider' };
      const { env, closing } = this;
      await download(MINI_LM, this.folder, { ...words, env, signal: closing.signal, onProgress });
    }
    // The first run is the slow one.
    await this.embed(['ready']);
    this.isReady = true;
  }
}
