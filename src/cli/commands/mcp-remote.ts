import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { messageOf } from '../../runtime/errors.js';
import { guardedApp } from '../../server/http/app.js';
import { listen } from '../../server/http/listen.js';
import { Login, serverToken } from '../../server/http/login.js';
import { KEY_HEADER } from '../../server/keys/keys.js';
import { mcpKeys } from '../../server/mcp/caller.js';
import { McpEndpoint } from '../../server/mcp/http.js';
import { EXIT, type ExitStatus } from '../exit.js';
import type { CommonOptions } from '../options.js';
import { stopSignal } from '../stop-signal.js';
import { withMcpParts } from './mcp-parts.js';

interface RemoteOptions {
  host: string;
  port: number;
  mountPath: string;
}

export function mcpRemoteCommand(options: CommonOptions & RemoteOptions): Promise<ExitStatus> {
  return withMcpParts(options, async ({ app, database, tell }) => {
    const { host, port, mountPath } = options;
    const settings = { ...app.settings.server, host, port };
    const keys = await mcpKeys(app, database).check(undefined);
    const token = serverToken(settings, app.loaded.env, database.isConfigured);
    const endpoint = new McpEndpoint({ app, database, tell, login: new Login(token.value) });
    // By this, solidctl tells whose server has the port before it points clients at it.
    const project_fingerprint = createHash('sha256')
      .update(realpathSync(app.folder))
      .digest('hex')
      .slice(0, 16);
    const routes = guardedApp(settings, (error) => tell(messageOf(error)))
      .get('/health', (c) => c.json({ status: 'ok', project_fingerprint }))
      .all(mountPath, endpoint.handle);
    const stopped = stopSignal();
    const server = await listen(routes, settings);

    console.log(`MCP is at ${server.url}${mountPath}, for ${app.folder}.`);
    if (keys.status === 'unavailable') tell(`${keys.reason} No key lets anyone in until it can.`);
    if (keys.status !== 'no-keys') console.log(`Clients send a SolidX API key in the header ${KEY_HEADER}.`);
    else
      console.log(
        `${keys.reason} Clients send: Authorization: Bearer ${token.madeUp ? token.value : '(the token that you set)'}`,
      );

    await stopped;
    await Promise.all([server.close(), endpoint.close()]);
    return EXIT.done;
  });
}
