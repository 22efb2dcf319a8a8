import * as z from 'zod';
import { contextSchema } from './sections/context.js';
import { mcpSchema } from './sections/mcp.js';
import { mcpServerSchema } from './sections/mcp-servers.js';
import { modelSchema } from './sections/model.js';
import { policySchema } from './sections/policy.js';
import { searchSchema } from './sections/search.js';
import { serverSchema } from './sections/server.js';
import { storeSchema } from './sections/store.js';
import { telemetrySchema } from './sections/telemetry.js';
import { address, count, flag, fromText, oneOf, seconds, text } from './values.js';

export const settingsSchema = z.strictObject({
  models: z
    .strictObject({
      default: modelSchema.prefault({}),
      agent: modelSchema.optional().describe('Changes to the default for every agent.'),
      extractor: modelSchema.optional().describe('Changes to the default for extracting memories.'),
      agents: z.record(z.string(), modelSchema).default({}).describe('Changes to the default, by agent.'),
    })
    .prefault({}),
  model: z
    .looseObject({ model_name: text.optional() })
    .optional()
    .describe("The SolidX agent's way to name the default model. models.default prevails."),
  agent: z
    .strictObject({
      mode: oneOf('confirm', 'human', 'yolo').default('confirm').describe('When to ask for approval.'),
      step_limit: count.default(30).describe('Model calls for one request, across all agents.'),
      cost_limit: fromText(Number, z.number().positive())
        .default(5)
        .describe('US dollars for one request, across all agents.'),
    })
    .prefault({}),
  policy: policySchema.prefault({}),
  agent_prompts: z.record(z.string(), z.string()).default({}).describe('System prompts, by agent.'),
  keyboard: z
    .strictObject({ interrupt: text.toLowerCase().default('escape').describe('The key that stops a run.') })
    .prefault({}),
  environment: z
    .strictObject({
      timeout: seconds.default(120).describe('Seconds that a shell command may run.'),
      cwd: z.string().default('').describe('The folder to work in. Empty means the current one.'),
    })
    .prefault({}),
  python: z
    .strictObject({
      timeout: seconds.default(60).describe('Seconds that one run of Python may take.'),
      memory: fromText(Number, z.int().min(128).max(4096))
        .default(1024)
        .describe('MiB of memory for one interpreter.'),
    })
    .prefault({}),
  ui: z
    .strictObject({ mode: oneOf('fullscreen', 'inline').default('fullscreen'), mouse: flag.default(true) })
    .prefault({}),
  memory: z
    .strictObject({
      enabled: flag.default(true).describe('Whether messages recall and save memories.'),
      extract: flag.default(true).describe('Whether a model call after each answer saves memories.'),
      recall_limit: count.default(5).describe('The most memories that join one message.'),
      docs: z
        .array(text)
        .default([])
        .describe("Folders of documentation for search_docs, from the project's."),
    })
    .prefault({}),
  embeddings: z
    .strictObject({
      provider: oneOf('local', 'ollama', 'gemini', 'openai', 'none').default('local'),
      model: text.optional().describe("The provider's name for it, or for local a folder."),
      base_url: address.optional().describe("The server to call in place of the provider's own."),
      host: text.optional().describe('Another name for base_url.'),
      api_key: z.string().trim().optional().describe("Left out, the provider's usual variable is read."),
      dimensions: count.optional().describe('Asks the server for shorter vectors.'),
      min_similarity: fromText(Number, z.number().min(0).max(1))
        .optional()
        .describe('The cosine from which a memory counts as relevant.'),
    })
    .prefault({}),
  search: searchSchema.prefault({}),
  mcp_servers: z.record(z.string(), mcpServerSchema).default({}).describe('Servers for mcp_agent, by name.'),
  server: serverSchema.prefault({}),
  store: storeSchema.prefault({}),
  mcp: mcpSchema.prefault({}),
  telemetry: telemetrySchema.prefault({}),
  context: contextSchema.prefault({}),
  tools: z
    .strictObject({ mode: oneOf('native').optional() })
    .optional()
    .describe("The SolidX agent's setting. Tools always run natively."),
});

export type Settings = z.output<typeof settingsSchema>;
export type ModelSettings = z.output<typeof modelSchema>;
export type McpServerSettings = z.output<typeof mcpServerSchema>;

/** The settings file as JSON Schema, for editors. */
export function settingsJsonSchema(): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
}
