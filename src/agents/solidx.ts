import { readOutputTool } from '../runtime/long-output.js';
import { skillSchema } from '../solidx/blueprint/json-schema.js';
import { bashTool } from '../tools/bash/tool.js';
import { filesystemTool } from '../tools/filesystem/tool.js';
import { searchDocsTool } from '../tools/search-docs.js';
import { skillContext, skillTool } from '../tools/skills/tool.js';
import { applyTool } from '../tools/solidx/apply.js';
import { checkTool } from '../tools/solidx/check.js';
import { metadataTool } from '../tools/solidx/metadata.js';
import { newProjectTool } from '../tools/solidx/new.js';
import { sheetTool } from '../tools/solidx/sheet.js';
import { undoTool } from '../tools/solidx/undo.js';
import { downTool, upTool } from '../tools/solidx/up.js';
import type { Specialist } from './definition.js';
import { projectContext } from './project-context.js';

export const solidx: Specialist = (team) => ({
  name: 'solidx_agent',
  description:
    'Creates, inspects, changes and starts the SolidX project: modules, models, fields, views, menus, roles and code. Has its files, its running API and a shell.',
  tools: [
    applyTool,
    metadataTool,
    checkTool,
    undoTool,
    upTool,
    downTool,
    newProjectTool,
    sheetTool,
    filesystemTool,
    skillTool(skillSchema),
    searchDocsTool(team),
    bashTool(team.settings.environment.timeout),
    readOutputTool,
  ],
  small: async (folder, told) => (await import('./small/solidx.js')).smallSolidx(folder, told),
  async context(folder) {
    const outline = projectContext(folder, async (project) =>
      (await import('../solidx/outline.js')).outlineProject(project),
    );
    return (await Promise.all([outline, skillContext(folder)])).join('\n');
  },
});
