import * as z from 'zod';
import { type Agent, parametersOf, type SmallForm } from '../../runtime/agent.js';
import { planTool } from '../../runtime/plan-tool.js';
import { lesson, turnsOf } from './lesson.js';

/** It only picks who does the work. Earlier turns are left out, since it would copy their answers. */
export function smallPlanner(specialists: readonly Agent[]): SmallForm {
  const { system, examples } = lesson('planning_agent');
  const mcp = specialists.find((agent) => agent.toolbox && !agent.lacks?.());
  const offered = specialists.filter((agent) => !agent.toolbox || agent === mcp);
  const parameters = parametersOf(z.object({ agent: z.enum(offered.map(({ name }) => name)) }));
  const mcpExample = mcp
    ? turnsOf({ user: 'Get item 7 from our other service', plan: { agent: mcp.name } }, examples.length)
    : [];
  const unlisted = offered.filter(({ name }) => !system.includes(name));
  return {
    system: [system, ...unlisted.map(({ name, description }) => `- ${name}: ${description}`)].join('\n'),
    tools: [{ ...planTool(specialists), description: 'Pass the message on.', parameters }],
    shown: (messages, { text }) => [
      ...mcpExample,
      ...examples,
      { role: 'user', text },
      ...messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1),
    ],
  };
}
