import { type Command, InvalidArgumentError } from 'commander';
import { parsePort, run } from '../action.js';
import type { RemoteOptions } from '../commands/mcp-remote.js';

export function addMcpCommands(program: Command): void {
  program
    .command('mcp')
    .description('serve the SolidX tools to an MCP client, over stdio')
    .option('--file-logs', "keep the server's messages in the log file too (default)")
    .option('--no-file-logs', 'write them to stderr only')
    .action(run(async (_, options) => (await import('../commands/mcp.js')).mcpCommand(options)));

  program
    .command('mcp-remote')
    .description('serve the SolidX tools to MCP clients, over HTTP')
    .option('-H, --host <address>', 'where to listen', '127.0.0.1')
    .option('-p, --port <port>', '0 takes any free one', parsePort, 9000)
    .option('--mount-path <path>', "the endpoint's path", parsePath, '/mcp')
    .action(
      run<RemoteOptions>(async (_, options) =>
        (await import('../commands/mcp-remote.js')).mcpRemoteCommand(options),
      ),
    );
}

function parsePath(value: string): string {
  const path = `/${value.split('/').filter(Boolean).join('/')}`;
  if (/^[\w./-]+$/.test(path) && path !== '/health') return path;
  throw new InvalidArgumentError('Use a path such as /mcp, of letters, digits, "-" and "_".');
}
