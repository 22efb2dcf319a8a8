export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export interface ToolCall {
  /** Given by the runtime and unique in the session: letters, digits and underscores. */
  id: string;
  /** The provider's own id, if it gave one. It may repeat from one reply to the next. */
  providerId?: string;
  name: string;
  /** As the model sent them. Arguments that were not valid JSON stay a string. */
  args: Json;
}

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
}

/** What only the issuing provider understands, such as reasoning signatures. Stored and replayed untouched. */
export interface NativeReply {
  provider: string;
  model: string;
  data: Json;
}

export interface UserMessage {
  role: 'user';
  text: string;
}

export interface AssistantMessage {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  native?: NativeReply;
}

/** Follows an assistant message that has calls, with exactly one result for each, in the same order. */
export interface ResultsMessage {
  role: 'results';
  results: ToolResult[];
}

export type Message = UserMessage | AssistantMessage | ResultsMessage;

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema with an object at its root. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  tools: readonly ToolSpec[];
  messages: readonly Message[];
  /** The reply must call one of these tools, where a grammar can hold it to that. */
  mustCall?: readonly string[];
}

export interface Usage {
  /** The whole prompt, cached tokens included. */
  input: number;
  /** The whole reply, reasoning included. */
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface ModelReply {
  text: string;
  calls: Omit<ToolCall, 'id'>[];
  native?: NativeReply;
  /** `length`: cut off by a token limit. `malformed`: the model botched a call. `refused`: blocked. */
  finish: 'stop' | 'length' | 'malformed' | 'refused';
  /** The provider's own word for an unusual finish, for the user. */
  finishDetail?: string;
  usage: Usage;
  /** In US dollars; null when the price is unknown. */
  cost: number | null;
  /** It came from the response cache, and used no tokens. */
  cached?: boolean;
}

export interface GenerateOptions {
  signal: AbortSignal;
  onText(delta: string): void;
  onWarning(text: string): void;
  /** What a slow model is busy with before it writes, such as loading. Each replaces the last. */
  onStatus?(text: string): void;
}

export interface Model {
  /** `provider/name`, as shown to the user. */
  readonly id: string;
  readonly contextLength?: number;
  /** It has few parameters or a short window, and does better with shorter prompts and fewer tools. */
  readonly small?: boolean;
  /** Its next request would first have to download or convert it. */
  needsInstalling?(): boolean;
  /** Whatever besides its id and the request decides a reply, such as the server. Part of a cache's key. */
  readonly settings?: object;
  /** Makes one attempt. The runtime owns retries, so that every wait is visible and can be cancelled. */
  generate(request: ModelRequest, options: GenerateOptions): Promise<ModelReply>;
}

/** A failed attempt. The message names the cause and the remedy. */
export class ModelError extends Error {
  override readonly name = 'ModelError';
  readonly retryable: boolean;
  /** The delay that the provider asked for. */
  readonly retryAfterMs: number | undefined;
  /** The provider knows the key and the model, and only has no room now. */
  readonly busy: boolean;

  constructor(
    message: string,
    options: { retryable?: boolean; retryAfterMs?: number; busy?: boolean; cause?: unknown } = {},
  ) {
    super(message, { cause: options.cause });
    this.retryable = options.retryable ?? false;
    this.retryAfterMs = options.retryAfterMs;
    this.busy = options.busy ?? options.retryAfterMs !== undefined;
  }
}
