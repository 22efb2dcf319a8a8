import type { Tool, ToolAnnotations } from '@modelcontextprotocol/server';
import { once } from 'lodash-es';
import { coreJsonSchema } from '../../solidx/blueprint/json-schema.js';

export type Args = Record<string, unknown>;

/** A call of one of the builder's own tools. */
export interface Call {
  name: string;
  args: Args;
  /** Added to the result. */
  note?: string | undefined;
}

/** What an MCP client sees as a tool. It has no effect of its own: it only words a call. */
export interface View {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  properties(): Args;
  required?: string[];
  toCall(args: Args, folder: string): Call | Promise<Call>;
}

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
/** Any blueprint may change or remove what is there, and applied twice it changes nothing more. */
export const CHANGES: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: false,
};
export const ADDS: ToolAnnotations = { ...CHANGES, destructiveHint: false };
/** The project's own code may reach anywhere. */
export const RUNS: ToolAnnotations = { ...ADDS, openWorldHint: true };

export const blueprintKeys = once(() => coreJsonSchema().properties as Args);

export function text(description: string): Args {
  return { type: 'string', description };
}

export function listed({ name, description, annotations, properties, required }: Omit<View, 'toCall'>): Tool {
  const inputSchema = { type: 'object', properties: properties(), ...(required && { required }) };
  return { name, description, annotations, inputSchema: inputSchema as Tool['inputSchema'] };
}

export const ENGINE_VIEWS: View[] = [
  {
    name: 'solid_apply',
    description:
      'Create or change a SolidX module from a blueprint: models, fields, relations, roles and, through `more`, views, menus, rules and jobs. It adds or updates what it names, leaves the rest alone, keeps the data, and can be undone. Put a whole feature in one call.',
    annotations: CHANGES,
    properties: () => ({
      ...blueprintKeys(),
      dryRun: { type: 'boolean', description: 'Only say what would change' },
    }),
    required: ['module'],
    toCall: (args) => ({ name: 'solid_apply', args }),
  },
  {
    name: 'solid_check',
    description: "Find faults in the project's metadata, and between it and the code.",
    annotations: ADDS,
    properties: () => ({ fix: { type: 'boolean', description: 'Repair the plain ones' } }),
    // The builder's own takes a path, which may lie outside the project.
    toCall: ({ fix }) => ({ name: 'solid_check', args: { fix } }),
  },
  {
    name: 'solid_undo',
    description: "Take back the project's last change, whoever made it, with its data.",
    annotations: { ...CHANGES, idempotentHint: false },
    properties: () => ({}),
    toCall: () => ({ name: 'solid_undo', args: {} }),
  },
  {
    name: 'solid_up',
    description:
      'Build, seed and start the API, prove each changed model by a real request, and report the addresses. A change takes effect only after this. It can take minutes.',
    annotations: RUNS,
    properties: () => ({}),
    toCall: () => ({ name: 'solid_up', args: {} }),
  },
];
