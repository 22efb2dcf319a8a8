import { type Model, ModelError } from '../model.js';

/** For a model that is in no catalogue. If it has less, its first refusal teaches that. */
const DEFAULT_WINDOW = 128_000;
const REPLY_SHARE = 0.25;
const LONGEST_REPLY = 40_000;
const SHRINK_AFTER_REFUSAL = 0.6;
const LARGEST_CORRECTION = 2;
/** In a shorter request, what a provider adds of its own would pass for dense text. */
const SHORTEST_SAMPLE = 2000;

/** The provider found the request too long. */
export class ContextOverflowError extends ModelError {
  constructor(
    message: string,
    /** In tokens, if the provider said. */
    readonly window?: number | undefined,
  ) {
    super(message);
  }
}

const learnedLimits = new WeakMap<object, number>();
const corrections = new WeakMap<object, number>();

/** The largest request to send, in estimated tokens. It leaves room for the reply. */
export function requestLimit(model: Model, compactAt = Number.POSITIVE_INFINITY): number {
  const limit = Math.min(besidesReply(model.contextLength ?? DEFAULT_WINDOW), compactAt);
  return Math.min(limit / (corrections.get(model) ?? 1), learnedLimits.get(model) ?? limit);
}

/** Estimates usually run high, but text such as base64 or a table of numbers takes more tokens. */
export function learnFromCount(model: Model, estimated: number, counted: number): void {
  if (estimated < SHORTEST_SAMPLE) return;
  corrections.set(model, Math.min(LARGEST_CORRECTION, Math.max(1, counted / estimated)));
}

export function learnFromRefusal(model: Model, estimated: number, { window }: ContextOverflowError): void {
  const stated = window ? besidesReply(window) : estimated;
  const limit = stated < estimated ? stated : estimated * SHRINK_AFTER_REFUSAL;
  learnedLimits.set(model, Math.min(limit, learnedLimits.get(model) ?? limit));
}

export function forgetRefusals(model: Model): void {
  learnedLimits.delete(model);
}

function besidesReply(window: number): number {
  return window - Math.min(Math.floor(window * REPLY_SHARE), LONGEST_REPLY);
}
