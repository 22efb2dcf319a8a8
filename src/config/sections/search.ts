import * as z from 'zod';
import { address, oneOf, text } from '../values.js';

export const searchSchema = z.strictObject({
  provider: oneOf('auto', 'brave', 'searxng', 'google', 'none')
    .default('auto')
    .describe("auto tries Brave, then SearXNG. Solenoid's google is read as auto."),
  brave_search_api_key: z
    .string()
    .trim()
    .optional()
    .describe('Left out, BRAVE_API_KEY or BRAVE_SEARCH_API_KEY is read.'),
  brave_url: address.optional().describe("The server to call in place of Brave's own."),
  searxng_url: address.optional().describe('A SearXNG server that has the json format turned on.'),
  private_hosts: z
    .array(text.regex(/^([^\s/:@*?#[\]]+|\[[\da-fA-F:.]+\])(:\d+)?$/, 'must be a host, or host:port'))
    .default([])
    .describe('Hosts that read_webpage may read although they are not public.'),
});
