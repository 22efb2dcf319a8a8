import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from '../cleanup.js';

export const title = 'MCP';
const PATIENCE_MS = 300_000;

/** The official client, over stdio. The place needs a project. */
export async function start(place) {
  const [command, ...leading] = place.program();
  const client = new Client({ name: 'bench', version: '1' });
  const server = { command, args: [...leading, 'mcp'], cwd: place.folder, env: place.env, stderr: 'ignore' };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  let waitingId;
  return {
    client,
    /** Gives `{ text, waiting }`, and throws if the tool fails. */
    async call(name, args = {}) {
      const result = await client.callTool({ name, arguments: args }, undefined, { timeout: PATIENCE_MS });
      const { text } = result.content[0];
      waitingId = /armature approve ([\w-]+)/.exec(text)?.[1];
      if (result.isError && !waitingId) throw new Error(text);
      return { text, waiting: Boolean(waitingId) };
    },
    approve: async () => ({ text: (await place.run(['approve', waitingId])).stdout, waiting: false }),
  };
}
