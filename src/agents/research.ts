import { readOutputTool } from '../runtime/long-output.js';
import { readWebpageTool } from '../tools/web/read-tool.js';
import { enginesIn, NO_SEARCH, searchTool } from '../tools/web/search-tool.js';
import type { Specialist } from './definition.js';

export const research: Specialist = ({ settings: { search }, env, services }) => {
  const engines = enginesIn(search, env);
  const lack = engines.length === 0 ? NO_SEARCH : undefined;
  return {
    name: 'research_agent',
    description: 'Searches the web and reads pages, citing sources.',
    tools: [searchTool(engines, env, services), readWebpageTool(search.private_hosts), readOutputTool],
    context: () => [`Today is ${new Date().toDateString()}.`, lack].join(' ').trim(),
    lacks: () => lack,
  };
};
