import * as z from 'zod';
import { address, flag, fromText, seconds, text, word } from '../values.js';

export const mcpServerSchema = z
  .strictObject({
    type: fromText(
      (type) => type.toLowerCase().replace(/^streamable[-_]?/, ''),
      z.enum(['stdio', 'http']),
    ).optional(),
    command: text.optional().describe('The program that is the server.'),
    args: z.array(word).default([]),
    env: z.record(z.string(), word).default({}).describe('Variables for the program.'),
    cwd: text.optional().describe("The program's folder, from the project's."),
    url: address.optional().describe('The Streamable HTTP endpoint, in place of a command.'),
    headers: z.record(z.string(), word).default({}),
    description: text.optional().describe('What it is for, as the planner reads it.'),
    trusted: flag.default(false).describe('Believe what it says about which tools only read, or lose data.'),
    disabled: flag.default(false),
    connect_timeout: seconds.default(30).describe('Seconds to start and list its tools.'),
    timeout: seconds.default(120).describe('Seconds that a call may go without a result or progress.'),
  })
  .refine(({ command, url }) => !command !== !url, 'needs either a command or a url')
  .refine(({ type, command, url }) => !(type === 'http' && command) && !(type === 'stdio' && url), {
    path: ['type'],
    error: 'must be stdio with a command, or http with a url',
  });
