import * as z from 'zod';
import { count, flag, seconds, text } from '../values.js';

export const mcpSchema = z.strictObject({
  remote: z
    .strictObject({
      required_permission: text
        .default('mcp:invoke')
        .describe("The SolidX permission that an API key's user needs."),
      cache_ttl: seconds
        .default(30)
        .describe('Seconds for which an accepted key is trusted before it is checked again.'),
      stdio_revalidate_seconds: seconds
        .default(300)
        .describe('How often an idle "armature mcp" checks its key, to exit if it was revoked.'),
    })
    .prefault({}),
  audit: z
    .strictObject({
      enabled: flag.default(true).describe('Write every MCP request to ss_mcp_audit_log.'),
      log_response_results: flag.default(true).describe('Keep the answers too, besides the requests.'),
      max_payload_chars: count.default(100_000).describe('A longer request or answer is cut.'),
    })
    .prefault({}),
});
