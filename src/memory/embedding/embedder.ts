import type { Settings } from '../../config/schema.js';
import type { Services } from '../../runtime/services.js';
import { HostedEmbedder } from './hosted.js';
import { LocalEmbedder } from './local.js';

export interface Embedder {
  /** Stored with the vectors, since those of two models cannot be compared. */
  readonly id: string;
  /** Below this cosine, two texts are about different things. Each model has its own scale. */
  readonly minSimilarity: number;
  /** False until the model is downloaded and has run once. */
  readonly isReady: boolean;
  /** `load` would begin with a download. */
  readonly needsDownload?: boolean;
  /** The most texts that one call of `embed` should get. */
  readonly batchSize: number;
  load(onProgress: (status: string) => void): Promise<void>;
  embed(texts: string[], purpose: 'query' | 'document', signal?: AbortSignal): Promise<ArrayLike<number>[]>;
  close(): void | Promise<void>;
}

export interface MemoryContext {
  settings: Settings;
  env: NodeJS.ProcessEnv;
  services: Services;
}

/** The one that memories and documentation share. Nothing loads until it is used. */
export function sharedEmbedder({ settings, env, services }: MemoryContext): Embedder | undefined {
  const { provider, ...options } = settings.embeddings;
  if (provider === 'none') return undefined;
  return services.use<Embedder>('embedder', [settings.embeddings, { ...env }], () =>
    provider === 'local' ? new LocalEmbedder(options, env) : new HostedEmbedder(provider, options, env),
  );
}

export type EmbedderOptions = Omit<Settings['embeddings'], 'provider'>;
