import { serveOverStdio } from '../../server/mcp/stdio.js';
import { stopSignal } from '../../server/stop-signal.js';
import { EXIT, type ExitStatus } from '../exit.js';
import type { CommonOptions } from '../options.js';
import { withMcpParts } from './mcp-parts.js';

export function mcpCommand(options: CommonOptions): Promise<ExitStatus> {
  return withMcpParts(options, async (parts) => {
    await serveOverStdio({ ...parts, stopped: stopSignal() });
    return EXIT.done;
  });
}
