import type { Mode, Rule } from '../runtime/policy.js';
import type { JournalStore } from '../runtime/store.js';
import type { ResponseCacheFile } from '../stores/response-cache.js';
import type { Tracing } from '../telemetry/tracing.js';

export interface RunnerOptions {
  store: JournalStore;
  /** `confirm`, the default, asks before all but `read` calls; `human` before every call; `yolo` only where a tool demands it. */
  mode?: Mode;
  rules?: readonly Rule[];
  /** For one run, counting all its agents together. Unless given, 100 model calls and 5 US dollars. */
  limits?: { modelCalls?: number; cost?: number };
  /** Values to mask besides the secrets of the environment. `false` masks nothing. */
  secrets?: readonly string[] | false;
  /** Where keys and secrets are read from, in place of `process.env`. */
  env?: Record<string, string | undefined>;
  /** Answers a model request that was answered before. Deleting a run empties it. */
  cache?: ResponseCacheFile;
  /** From `startTracing`. Close it when all its runners are done. */
  tracing?: Tracing;
}

export interface CommandOptions {
  /** Cancels the run. */
  signal?: AbortSignal | undefined;
}

export interface RunOptions extends CommandOptions {
  /** Made up unless given. With the id of an agent's finished run, that conversation goes on. */
  id?: string | undefined;
}

export interface AnswerOptions extends CommandOptions {
  /** The id of the request. Needed when several wait, and safest always, since an answer sent twice then fails. */
  request?: string | undefined;
  /** Who answered, for the audit trail. */
  by?: string | undefined;
}
