import * as z from 'zod';
import { address, oneOf, seconds, text } from '../values.js';

export const storeSchema = z
  .strictObject({
    type: oneOf('sqlite', 'json', 'redis', 'dynamodb').default('sqlite'),
    path: text.optional().describe("The SQLite file or the JSON folder, from Armature's home."),
    url: z
      .url({ protocol: /^rediss?$/, error: 'must be an address that starts with redis:// or rediss://' })
      .optional()
      .describe("Redis's address. The default is redis://127.0.0.1:6379."),
    prefix: text.optional().describe('Starts every Redis key. The default is armature.'),
    table: text
      .optional()
      .describe('The DynamoDB table, which is created if missing. The default is armature.'),
    region: text.optional(),
    endpoint: address.optional().describe('For a DynamoDB that is not at AWS.'),
    lease: seconds
      .optional()
      .describe('Seconds for which a process that died keeps its sessions. The default is 10.'),
    timeout: seconds.optional().describe("Seconds to wait for the server's answer. The default is 10."),
  })
  .check(({ value, issues }) => {
    // Else a forgotten `type` would quietly keep a team's sessions on one machine.
    for (const [key, types] of Object.entries(TYPES_THAT_USE)) {
      if (!value[key as keyof typeof value] || types.includes(value.type)) continue;
      const message = `is for store.type ${types.join(' or ')}, but that is ${value.type}`;
      issues.push({ code: 'custom', path: [key], message, input: undefined });
    }
  });

const TYPES_THAT_USE = { path: ['sqlite', 'json'], url: ['redis'], table: ['dynamodb'] };

export type StoreSettings = z.output<typeof storeSchema>;
