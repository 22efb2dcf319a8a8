import type { Command } from 'commander';
import { parsePort, run } from '../action.js';
import type { ServeOptions } from '../commands/serve.js';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('serve Studio for the browser, and the agent over WebSocket, REST and MCP')
    .option('-p, --port <port>', 'the port to listen on (default: server.port, 8765)', parsePort)
    .option('-H, --host <host>', 'the address to listen on (default: server.host, 127.0.0.1)')
    .action(
      run<ServeOptions>(async (_, options) => (await import('../commands/serve.js')).serveCommand(options)),
    );
}
