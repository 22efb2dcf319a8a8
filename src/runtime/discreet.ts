import type { GenerateOptions, Model, ModelReply, ModelRequest } from './model.js';
import { checkReply, checkTextLength } from './reply-limits.js';
import { mapText, type Secrets } from './secrets.js';

/** Fewer characters than this give nothing away, and holding them back would make ordinary text stutter. */
const SHORTEST_HELD = 4;

/** Asks the model, with no secret in what it streams, replies or fails with. One that writes without end is stopped. */
export async function generateDiscreetly(
  model: Model,
  secrets: Secrets,
  request: ModelRequest,
  options: GenerateOptions,
): Promise<ModelReply> {
  const { mask, seal } = secrets;
  const stream = maskedStream(secrets, options.onText);
  const onWarning = (text: string): void => options.onWarning(mask(text));
  let streamed = 0;
  const onText = (piece: string): void => {
    streamed += piece.length;
    checkTextLength(model, streamed);
    stream.write(piece);
  };
  try {
    const reply = await model.generate(request, { ...options, onText, onWarning });
    checkReply(model, reply);
    stream.end();
    // A provider signs its own form of a reply, so that can be dropped but not changed.
    const native = mapText(reply.native, mask) === reply.native ? reply.native : undefined;
    return Object.assign({}, reply, { text: mask(reply.text), calls: mapText(reply.calls, seal), native });
  } catch (error) {
    if (error instanceof Error && mask(error.message) !== error.message) error.message = mask(error.message);
    throw error;
  }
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
