import { plainText } from '../../runtime/text.js';
import { startServer } from '../../server/server.js';
import { studioAddress } from '../../server/studio.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { type CommonOptions, withApp } from '../options.js';
import { stopSignal } from '../stop-signal.js';
import { teller, tellOfIgnoredVariables } from './tell.js';

/** Shorter than the ten seconds after which Docker kills a container. */
const GRACE_MS = 5000;

interface ServeOptions {
  host?: string;
  port?: number;
}

export function serveCommand(options: CommonOptions & ServeOptions): Promise<ExitStatus> {
  return withApp({ ...options, frontEnd: 'serve', guided: true }, async (app) => {
    const stopped = stopSignal();
    const { host, port } = app.settings.server;
    const tell = teller(app, options);
    tellOfIgnoredVariables(app, tell);
    const server = await startServer(app, { host: options.host || host, port: options.port ?? port, tell });
    app.memory.listen({ onNotice: tell });
    app.memory.keepWarm(app.folder);
    const { url } = server;
    const token = server.token.madeUp ? server.token.value : undefined;
    const lines = [
      `Serving ${plainText(app.folder)} at ${url}`,
      `  Studio     ${studioAddress(url, token)}`,
      `  WebSocket  ${url.replace('http', 'ws')}/ws/agent`,
      `  REST       ${url}/api/agent/run`,
      `  MCP        ${url}/mcp`,
      ...(token ? [`  Token      ${token}  (set ARMATURE_TOKEN to keep one)`] : []),
    ];
    console.log(options.json ? JSON.stringify({ url, token }) : lines.join('\n'));
    await stopped;
    await server.close(GRACE_MS);
    return EXIT.done;
  });
}
