import { parametersOf } from '../../runtime/agent.js';
import type { Tool } from '../../runtime/tool.js';
import type { Blueprint } from '../../solidx/blueprint/schema.js';
import { loadCatalog } from '../../solidx/metadata/catalog.js';
import { readSketch } from '../../solidx/sketch/read.js';
import { sketchSchema } from '../../solidx/sketch/schema.js';
import { applyTool } from './apply.js';
import { settledProject } from './project.js';

/** solid_apply as a small model gets it. What was made of its sketch is said ahead of the approval. */
export const sketchTool: Tool = {
  ...applyTool,
  parameters: parametersOf(sketchSchema),
  async prepare(sketch, context) {
    const catalog = loadCatalog(await settledProject(context.folder));
    const { blueprint, notes } = readSketch(sketch as Blueprint, catalog);
    return applyTool.prepare({ start: true, ...blueprint, readings: notes }, context);
  },
};
