import * as z from 'zod';
import { PROVIDER_NAMES, providerNamed } from '../providers.js';
import { address, count, dollars, flag, fromText, seconds, text } from '../values.js';

export const modelSchema = z.strictObject({
  provider: fromText((word) => providerNamed(word) ?? word, z.enum(PROVIDER_NAMES)).optional(),
  name: text.optional().describe('The model, as its provider names it, or provider/name.'),
  base_url: address.optional().describe("The server to call in place of the provider's own."),
  api_key: z.string().trim().optional().describe("Left out, the provider's usual variable is read."),
  context_length: count.optional().describe('The context window, in tokens.'),
  max_output_tokens: count.optional().describe('The longest reply, in tokens.'),
  timeout: seconds.optional().describe('Seconds of silence from the model after which a call fails.'),
  small: flag.optional().describe('Use the shorter prompts and fewer tools that suit a small model.'),
  threads: count.optional().describe('CPU threads for a model that runs on this machine.'),
  price: z
    .strictObject({
      input: dollars,
      output: dollars,
      cache_read: dollars.optional(),
      cache_write: dollars.optional(),
    })
    .optional()
    .describe('US dollars for a million tokens, in place of the list price.'),
});
