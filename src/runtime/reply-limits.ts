import { DEEPEST_JSON, valueNestsTooDeep } from './json-depth.js';
import { type Model, ModelError, type ModelReply } from './model.js';
import { counted } from './text.js';

/** In characters: about a million tokens. */
const LONGEST_TEXT = 4_000_000;
const MOST_CALLS = 1000;
const REWORD = 'Reword the request, or choose another model.';

/** For a text that is still growing too. */
export function checkTextLength({ id }: Model, length: number): void {
  if (length <= LONGEST_TEXT) return;
  throw new ModelError(
    `${id} wrote over ${counted(LONGEST_TEXT, 'character')} in one reply, and was stopped. Set max_output_tokens for it, or choose another model.`,
  );
}

export function checkReply(model: Model, { text, calls }: ModelReply): void {
  checkTextLength(model, text.length);
  if (calls.length > MOST_CALLS)
    throw new ModelError(`${model.id} made over ${counted(MOST_CALLS, 'call')} in one reply. ${REWORD}`);
  if (calls.some(({ args }) => valueNestsTooDeep(args)))
    throw new ModelError(
      `${model.id} made a call that nests more than ${DEEPEST_JSON} levels deep. ${REWORD}`,
    );
}
