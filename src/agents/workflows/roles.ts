export interface Role {
  agent: string;
  prompt: string;
}

const GENERIC = 'generic_executor_agent';
const YOUR_PART = "Do your part of the user's request, building on any results that you are given.";

/** The short names of the specialists. */
export const ROLES = new Map<string, Role & { note: string }>([
  [
    'researcher',
    {
      agent: 'research_agent',
      note: 'Searches the web, and reports facts with sources',
      prompt: "Research what the user's request needs. Report the facts, each with its source.",
    },
  ],
  [
    'writer',
    {
      agent: GENERIC,
      note: 'Writes the text from what it is given',
      prompt:
        "Write the text that the user's request calls for, from any results that you are given. Keep their sources.",
    },
  ],
  [
    'editor',
    {
      agent: GENERIC,
      note: 'Corrects and tightens a text',
      prompt:
        "Edit the text in the results, or in the user's request if there are none: correct it and tighten it, and keep its facts and sources. Reply with the whole edited text.",
    },
  ],
  ['builder', { agent: 'solidx_agent', note: 'Reads and changes the SolidX project', prompt: YOUR_PART }],
  ['coder', { agent: 'code_executor_agent', note: 'Computes in Python', prompt: YOUR_PART }],
  ['charter', { agent: 'chart_generator_agent', note: 'Draws a chart', prompt: YOUR_PART }],
  ['mcp', { agent: 'mcp_agent', note: 'Uses the tools of your MCP servers', prompt: YOUR_PART }],
]);

/** By a short name, or by a specialist's own with or without `_agent`. */
export function builtInRole(name: string): Role | undefined {
  const agent = [...ROLES.values()].find((role) => [name, `${name}_agent`].includes(role.agent))?.agent;
  return ROLES.get(name) ?? (agent ? { agent, prompt: YOUR_PART } : undefined);
}
