import { join } from 'node:path';
import { armatureHome } from '../config/paths.js';
import type { Settings } from '../config/schema.js';
import { clearPromptCache } from '../providers/local/prompt-folder.js';
import { cachedModel } from '../runtime/context/cached-model.js';
import type { Model } from '../runtime/model.js';
import { openResponseCache, type ResponseCacheFile } from '../stores/response-cache.js';

interface Host {
  readonly settings: Settings;
  readonly folder: string;
  redact(text: string, folder: string): string;
}

/** The response cache, and which calls the settings put behind it. */
export class Responses {
  private readonly cache: ResponseCacheFile;
  /** One wrapper for each model, since what is learnt about a window is kept by model. */
  private readonly wrappers = new WeakMap<Model, Model>();

  constructor(
    private readonly app: Host,
    private readonly env: NodeJS.ProcessEnv | undefined,
  ) {
    this.cache = openResponseCache(join(armatureHome(env), 'responses.db'));
  }

  forAgent(model: Model): Model {
    return this.app.settings.context.cache === 'all' ? this.wrap(model) : model;
  }

  /** Takes what `forAgent` gave. */
  forAuxiliary(model: Model): Model {
    return this.app.settings.context.cache === 'auxiliary' ? this.wrap(model) : model;
  }

  /** Any reply, and any prompt that a local model kept, may quote a memory or a session, so all go when one of those does. */
  async clear(): Promise<void> {
    await Promise.all([this.cache.clear(), clearPromptCache(this.env)]);
  }

  close(): Promise<void> {
    return this.cache.close();
  }

  private wrap(model: Model): Model {
    const wrapper =
      this.wrappers.get(model) ??
      cachedModel(model, this.cache, (text) => this.app.redact(text, this.app.folder));
    this.wrappers.set(model, wrapper);
    return wrapper;
  }
}
