import * as z from 'zod';
import { address, count, fromText, seconds, text } from '../values.js';

export const serverSchema = z.strictObject({
  host: text.default('127.0.0.1').describe('The address to listen on.'),
  port: fromText(Number, z.int().min(0).max(65_535)).default(8765).describe('0 takes any free port.'),
  token: z
    .string()
    .trim()
    .optional()
    .describe('The Bearer token. Left out, ARMATURE_TOKEN is read, or one is made up at start.'),
  roles: z
    .array(text)
    .default(['Admin'])
    .describe('The SolidX roles whose users may run the agent, and so its shell.'),
  allowed_hosts: z
    .array(text.toLowerCase().regex(/^[\w.-]+$/, 'must be a host name, with no scheme or port'))
    .default([])
    .describe("Names by which the server is reached, besides localhost and this machine's own."),
  allowed_origins: z
    .array(address)
    .default([])
    .describe('Web pages that may call the server, besides its own.'),
  project: text
    .regex(/^\w[\w.-]{0,99}$/, 'must be up to 100 letters, digits, ".", "-" and "_"')
    .optional()
    .describe(
      'With a Redis or DynamoDB store, servers that give the same name share their sessions. They must have the same files.',
    ),
  session_timeout: seconds.default(1800).describe('Seconds after which an idle session is closed.'),
  max_sessions: count.default(200).describe('The most sessions that are open at once.'),
  rate_limit: count.default(1200).describe('Requests a minute from one address, and actions on one socket.'),
});

export type ServerSettings = z.output<typeof serverSchema>;
