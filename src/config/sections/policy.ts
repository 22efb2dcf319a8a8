import * as z from 'zod';
import { oneOf, text } from '../values.js';

const ruleSchema = z.strictObject({
  tool: text,
  agent: text.optional(),
  command: text.optional().describe('The words that a shell command starts with.'),
  path: text.optional(),
  decision: oneOf('allow', 'interrupt', 'reject'),
});

export const policySchema = z.strictObject({ rules: z.array(ruleSchema).default([]) });
