import * as z from 'zod';
import { fromText, oneOf } from '../values.js';

export const contextSchema = z.strictObject({
  compact_at: fromText(Number, z.int().min(4000))
    .optional()
    .describe("Tokens in a request from which history is compacted. Left out, the model's window decides."),
  cache: oneOf('auxiliary', 'all', 'off')
    .default('auxiliary')
    .describe("Which calls a stored reply may answer: summaries and the extractor, agents' too, or none."),
});
