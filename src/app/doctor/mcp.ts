import { counted } from '../../runtime/text.js';
import { type Check, configured } from './check.js';

/** So that a server's own time limit, which says more, comes first. */
const GRACE_SECONDS = 5;

export const mcp = configured((app, folder): Check[] => {
  const servers = app.mcp.in(folder);
  const part = {
    name: 'MCP',
    essential: false,
    remedy: 'Correct it under mcp_servers, or set disabled: true.',
  };
  if (servers.length === 0) return [{ ...part, run: () => ({ status: 'off', detail: 'No server is on' }) }];
  return servers.map((server) => ({
    ...part,
    name: `MCP ${server.name}`,
    seconds: server.settings.connect_timeout + GRACE_SECONDS,
    async run() {
      await server.connect();
      if (server.state.status === 'failed') throw new Error(server.state.reason);
      const { tools, warnings } = server.connected().catalog;
      const detail = [counted(tools.length, 'tool'), ...warnings].join('\n');
      if (warnings.length === 0) return { status: 'ok', detail };
      return {
        status: 'warning',
        detail,
        remedy: 'Its other tools work. A newer version of it may mend these.',
      };
    },
  }));
});
