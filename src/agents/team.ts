import { readFileSync } from 'node:fs';
import { packagePath } from '../config/paths.js';
import type { Agent } from '../runtime/agent.js';
import { chartGenerator } from './chart-generator.js';
import { codeExecutor } from './code-executor.js';
import type { AgentDefinition, Specialist, TeamContext } from './definition.js';
import { genericExecutor } from './generic-executor.js';
import { mcp } from './mcp.js';
import { planner } from './planner.js';
import { research } from './research.js';
import { solidx } from './solidx.js';

const SPECIALISTS: Specialist[] = [solidx, research, codeExecutor, chartGenerator, mcp, genericExecutor];

/** The planner, then its specialists. */
export function createTeam(context: TeamContext): [Agent, ...Agent[]] {
  const { settings } = context;
  const withPrompt = ({ small, ...agent }: AgentDefinition): Agent => {
    const chosen = settings.agent_prompts[agent.name];
    const system = chosen ?? readFileSync(packagePath('prompts', `${agent.name}.md`), 'utf8');
    return {
      ...agent,
      system,
      small: async (folder, told) => ({
        system,
        tools: agent.tools,
        ...(small ? await small(folder, told) : { callsFirst: !agent.lacks?.() }),
        ...(chosen && { system }),
      }),
    };
  };
  const specialists = SPECIALISTS.map((define) => withPrompt(define(context)));
  const lead = withPrompt(planner(specialists));
  // Added to any prompt, so that one from the settings cannot fall out of step with the team.
  const roster = specialists.map(({ name, description }) => `- ${name}: ${description}`).join('\n');
  return [{ ...lead, system: `${lead.system.trimEnd()}\n\nSpecialists:\n${roster}` }, ...specialists];
}
