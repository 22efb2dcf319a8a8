import * as z from 'zod';
import { address, flag, text, word } from '../values.js';

export const telemetrySchema = z.strictObject({
  enabled: flag.default(true).describe('False sends no traces, whatever else is set.'),
  endpoint: address.optional().describe('An OTLP collector that takes protobuf over HTTP.'),
  headers: z.record(z.string(), word).default({}).describe('Sent to that collector.'),
  content: flag.optional().describe('Whether spans carry messages, arguments and results.'),
  weave: z
    .strictObject({
      project: text.optional().describe('entity/project. Left out, WANDB_PROJECT_ID is read.'),
      api_key: z.string().trim().optional().describe('Left out, WANDB_API_KEY is read.'),
      url: address.optional().describe("The whole address for traces, in place of W&B's own."),
    })
    .prefault({}),
});
