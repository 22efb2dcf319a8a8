import type { Model } from './model.js';
import { mapText, type Secrets } from './secrets.js';

/** Fewer characters than this give nothing away, and holding them back would make ordinary text stutter. */
const SHORTEST_HELD = 4;

/** The model, with no secret in what it streams, replies or fails with. */
export function discreet(model: Model, secrets: Secrets): Model {
  const { mask, seal } = secrets;
  const generate: Model['generate'] = async (request, options) => {
    const stream = maskedStream(secrets, options.onText);
    const reply = await model
      .generate(request, {
        ...options,
        onText: stream.write,
        onWarning: (text) => options.onWarning(mask(text)),
      })
      .catch((error: unknown) => {
        if (error instanceof Error && mask(error.message) !== error.message)
          error.message = mask(error.message);
        throw error;
      });
    stream.end();
    // A provider signs its own form of a reply, so that can be dropped but not changed.
    const native = mapText(reply.native, mask) === reply.native ? reply.native : undefined;
    return { ...reply, text: mask(reply.text), calls: mapText(reply.calls, seal), native };
  };
  return Object.assign(Object.create(model), { generate });
}

/** Holds back an end that may be the start of a secret, until the next piece shows what it is. */
export function maskedStream(
  { mask, settled }: Secrets,
  show: (text: string) => void,
): { write(piece: string): void; end(): void } {
  let open = '';
  /** The start of `open` that is already out. */
  let shown = '';
  const release = (length: number): void => {
    const masked = mask(open.slice(0, length));
    const fresh = shown.startsWith(masked) || masked.startsWith(shown) ? masked.slice(shown.length) : masked;
    if (fresh) show(fresh);
  };
  return {
    write(piece) {
      open += piece;
      const length = settled(open);
      const holds = open.length - length >= SHORTEST_HELD;
      release(holds ? length : open.length);
      open = open.slice(length);
      shown = holds ? shown.slice(length) : open;
    },
    end: () => release(open.length),
  };
}
