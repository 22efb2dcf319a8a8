import { serveOverStdio } from '../../server/mcp/stdio.js';
import { EXIT, type ExitStatus } from '../exit.js';
import type { CommonOptions } from '../options.js';
import { stopSignal } from '../stop-signal.js';
import { withMcpParts } from './mcp-parts.js';

export function mcpCommand(options: CommonOptions): Promise<ExitStatus> {
  return withMcpParts(options, async (parts) => {
    await serveOverStdio({ ...parts, stopped: stopSignal() });
    return EXIT.done;
  });
}
