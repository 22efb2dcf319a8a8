import type { Agent } from '../runtime/agent.js';
import { readOutputTool } from '../runtime/long-output.js';
import { planTool } from '../runtime/plan-tool.js';
import { moduleNames } from '../solidx/project.js';
import type { AgentDefinition } from './definition.js';
import { projectContext } from './project-context.js';

export function planner(specialists: readonly Agent[]): AgentDefinition {
  return {
    name: 'planning_agent',
    description: 'Reads each message, answers small talk, and plans the rest for the specialists.',
    tools: [planTool(specialists), readOutputTool],
    small: async () => (await import('./small/planner.js')).smallPlanner(specialists),
    async context(folder) {
      const project = await projectContext(
        folder,
        (found) => `Modules: ${moduleNames(found).join(', ') || 'none'}`,
      );
      const gaps = specialists.flatMap(({ name, lacks }) => {
        const lack = lacks?.();
        return lack ? [`<limited agent="${name}">${lack}</limited>`] : [];
      });
      return [project, ...gaps].join('\n');
    },
  };
}
