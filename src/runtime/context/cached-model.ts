import { hash } from 'node:crypto';
import type { Model, ModelReply, ModelRequest } from '../model.js';
import { mapText } from '../secrets.js';

/** Raise it when a key or a stored reply changes shape. Older entries are then never found, and expire. */
const CACHE_VERSION = 2;
const LONG_TEXT = 200;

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

function keyOf(identity: string, { tools, messages, ...rest }: ModelRequest): string {
  const parts = [identity, digestOf(rest), tools.map(knownDigest).join(), messages.map(knownDigest).join()];
  return hash('sha256', parts.join('\n'), 'base64url');
}

/** Escaping a long text as JSON takes several times as long as hashing it, so its own digest stands in for it. */
function digestOf(value: unknown): string {
  const json = JSON.stringify(value, (_, item: unknown) => {
    if (typeof item !== 'string') return item;
    return item.length > LONG_TEXT && item.isWellFormed()
      ? `#${hash('sha256', item, 'base64url')}`
      : ` ${item}`;
  });
  return json.length > LONG_TEXT ? hash('sha256', json, 'base64url') : json;
}

function knownDigest(part: object): string {
  const digest = digests.get(part) ?? digestOf(part);
  digests.set(part, digest);
  return digest;
}
