import { hash } from 'node:crypto';
import type { Model, ModelReply, ModelRequest } from '../model.js';
import { mapText } from '../secrets.js';

/** Raise it when a key or a stored reply changes shape. Older entries are then never found, and expire. */
const CACHE_VERSION = 1;

export interface ResponseCache {
  get(key: string): Promise<string | undefined>;
  /** `askedAt` is when the call began: a reply to a call from before the cache was last cleared is not kept. */
  set(key: string, reply: string, askedAt: number): Promise<void>;
}

const digests = new WeakMap<object, string>();

/**
 * Answers a request that the model has answered before from the cache, at no cost. A cache that fails is passed by.
 * A reply that `redact` would change is not kept.
 * Each message and tool is hashed once, so do not change one after it was sent.
 */
export function cachedModel(
  model: Model,
  cache: ResponseCache,
  redact = (text: string): string => text,
): Model {
  const { id, contextLength, small, settings } = model;
  const identity = JSON.stringify([CACHE_VERSION, id, contextLength, settings]);
  return {
    id,
    contextLength,
    small,
    settings,
    async generate(request, options): Promise<ModelReply> {
      options.signal.throwIfAborted();
      const key = keyOf(identity, request);
      const askedAt = Date.now();
      const known = await cache
        .get(key)
        .then((stored) => (stored ? (JSON.parse(stored) as ModelReply) : undefined))
        .catch(() => undefined);
      if (known) {
        if (known.text) options.onText(known.text);
        return { ...known, usage: { input: 0, output: 0 }, cost: 0, cached: true };
      }
      const reply = await model.generate(request, options);
      if (isUsable(reply) && mapText(reply, redact) === reply) {
        await cache.set(key, JSON.stringify(reply), askedAt).catch(() => {});
      }
      return reply;
    },
  };
}

function isUsable({ finish, text, calls }: ModelReply): boolean {
  if (finish !== 'stop') return false;
  return calls.length > 0 ? calls.every(({ args }) => typeof args !== 'string') : text.trim() !== '';
}

function keyOf(identity: string, { system, tools, messages }: ModelRequest): string {
  const parts = [identity, JSON.stringify(system), tools.map(digestOf).join(), messages.map(digestOf).join()];
  return hash('sha256', parts.join('\n'), 'base64url');
}

function digestOf(part: object): string {
  const digest = digests.get(part) ?? hash('sha256', JSON.stringify(part), 'base64url');
  digests.set(part, digest);
  return digest;
}
