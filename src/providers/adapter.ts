import type { ProviderName } from '../config/providers.js';
import type { ModelSettings } from '../config/schema.js';
import { nestsTooDeep } from '../runtime/json-depth.js';
import {
  type GenerateOptions,
  type Json,
  ModelError,
  type ModelReply,
  type ModelRequest,
  type ToolSpec,
  type Usage,
} from '../runtime/model.js';

/** A model's settings, with the server and the key settled. */
export interface Target extends ModelSettings {
  provider: ProviderName;
  /** Empty where the provider has no default model, and its adapter is to choose. */
  name: string;
  url: string;
  /** Where the key came from, for messages: a variable's name, or the settings. */
  keySource?: string;
  /** Holds the proxy variables. */
  env: NodeJS.ProcessEnv;
}

export type JsonObject = { [key: string]: Json };

export interface PromptCall {
  /** Unique in the prompt. */
  id: string;
  /** Present only when the model now being called gave it. */
  providerId?: string;
  name: string;
  args: JsonObject;
}

export type Turn =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: PromptCall[]; native?: Json }
  | { role: 'results'; results: { call: PromptCall; text: string; isError: boolean }[] };

/** A request in the form that every provider accepts, with only such native content as this model may see. */
export interface Prompt extends Pick<ModelRequest, 'mustCall'> {
  system: string;
  tools: ToolSpec[];
  turns: Turn[];
}

export interface Answer extends Pick<ModelReply, 'text' | 'calls' | 'finish' | 'finishDetail'> {
  /** Comes back as the turn's `native` while it is safe to replay. */
  native?: Json;
  /** Absent when the server reported none. */
  usage?: Usage;
  /** The model was held to a call or an answer, and chose to answer. */
  choseToAnswer?: true;
}

export type Call = Answer['calls'][number];

export interface Attempt extends GenerateOptions {
  /** Carries the timeout and the cancellation, and turns HTTP errors into ModelErrors. */
  fetch: typeof fetch;
}

export interface Adapter {
  name: string;
  contextLength?: number;
  /** By what its server says of it. */
  small?: boolean;
  /** For the user, if that comes as a surprise. */
  whySmall?: string;
  /** The model runs on the user's own hardware. */
  free?: boolean;
  /** It calls no server, so it minds the signal and the timeout itself. */
  serverless?: boolean;
  needsInstalling?(): boolean;
  send(prompt: Prompt, attempt: Attempt): Promise<Answer>;
}

/** What each file in adapters/ exports as `open`. */
export type OpenAdapter = (target: Target) => Adapter | Promise<Adapter>;

/** For an SDK that has a timeout of its own and no way to turn it off. */
export const NEVER_MS = 2 ** 31 - 1;

/** Arguments that are not valid JSON stay a string, for the runtime to send back for correction. */
export function parseArguments(text: string): Json {
  if (nestsTooDeep(text)) return text;
  try {
    return JSON.parse(text.trim() || '{}') as Json;
  } catch {
    return text;
  }
}

export function endedEarly(): ModelError {
  return new ModelError("The model's reply broke off before its end.", { retryable: true });
}

/** Of two requests that made one reply. */
export function sumOf(a: Usage | undefined, b: Usage | undefined): Usage | undefined {
  if (!a || !b) return a ?? b;
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: (a.cacheRead ?? 0) + (b.cacheRead ?? 0),
  };
}
