import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import { cacheFolder, packagePath } from '../../config/paths.js';
import type { HubModel } from '../../providers/download.js';
import { messageOf } from '../../runtime/errors.js';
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

/** An ONNX model in a thread of its own: ours from the hub, or one in a folder of the user's. */
export class LocalEmbedder implements Embedder {
  readonly id: string;
  readonly minSimilarity: number;
  /** Small, so that a question never waits long behind the indexing. */
  readonly batchSize = 4;
  isReady = false;
  private readonly ownFolder: string | undefined;
  private loading: Promise<void> | undefined;
  private worker: Worker | undefined;
  private readonly closing = new AbortController();
  private crashed = new AbortController();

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

  async embed(texts: string[], _purpose?: unknown, interrupt?: AbortSignal): Promise<Float32Array[]> {
    const signal = AbortSignal.any([this.closing.signal, this.crashed.signal, interrupt ?? []].flat());
    const { port1, port2 } = new MessageChannel();
    try {
      this.worker?.postMessage({ texts, port: port2 }, [port2]);
      const [vectors] = await once(port1, 'message', { signal });
      return vectors as Float32Array[];
    } catch (error) {
      throw signal.reason ?? error;
    } finally {
      port1.close();
    }
  }

  close(): void {
    this.closing.abort();
    void this.worker?.terminate();
  }

  private async start(onProgress: (status: string) => void): Promise<void> {
    const { env, folder } = this;
    const { signal } = this.closing;
    if (this.needsDownload) {
      const { download } = await import('../../providers/download.js');
      const words = { title: 'the embedding model', remedy: 'choose another embeddings.provider' };
      await download(MINI_LM, folder, { ...words, env, signal, onProgress });
    }
    signal.throwIfAborted();
    const remedy = this.ownFolder
      ? 'embeddings.model must be a folder with tokenizer.json, tokenizer_config.json and onnx/model_quantized.onnx.'
      : 'Delete that folder to download it again.';
    this.crashed = new AbortController();
    this.worker = new Worker(packagePath('dist', 'embed.worker.js'), { workerData: folder, execArgv: [] });
    this.worker.unref();
    this.worker.on('error', (error) => {
      this.isReady = false;
      this.loading = undefined;
      this.crashed.abort(new Error(`The model in ${folder} failed: ${messageOf(error)}. ${remedy}`));
    });
    // The first run is the slow one.
    await this.embed(['ready']);
    this.isReady = true;
  }
}
