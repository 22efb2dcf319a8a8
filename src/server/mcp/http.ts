import type { Context } from 'hono';
import type { App } from '../../app/app.js';
import type { ServerDatabase } from '../database.js';
import { clientAddress, limitBody } from '../http/app.js';
import { refuseIfDeep } from '../http/input.js';
import { cannotCheck, holderIn, type Login, presentedSecret } from '../http/login.js';
import { Refusal } from '../http/refusal.js';
import type { ApiKeys, KeyHolder } from '../keys/keys.js';
import { Audit, denial, type Source } from './audit.js';
import { type Caller, mcpKeys, operator, remoteCaller } from './caller.js';
import { Exchange } from './exchange.js';
import { McpService } from './service.js';
import { SESSION_HEADER, StreamableHttp, watched } from './streamable.js';

const MOST_IN_A_BATCH = 100;
/** solidctl reads these when it tries a project's key. */
const ERROR_CODES: Record<number, string> = { 401: 'invalid_api_key', 403: 'permission_denied' };

export interface McpEndpointOptions {
  app: App;
  database: ServerDatabase;
  /** Knows the server's token. */
  login: Login;
  /** For whoever runs the server. */
  tell(message: string): void;
}

/** MCP over HTTP, with its own login and audit. Mount it on a `guardedApp`: `.all('/mcp', endpoint.handle)`. */
export class McpEndpoint {
  private readonly keys: ApiKeys;
  private readonly audit: Audit;
  private readonly service: McpService;
  private readonly transport: StreamableHttp;

  constructor(private readonly options: McpEndpointOptions) {
    const { app, database, tell } = options;
    this.keys = mcpKeys(app, database);
    this.audit = new Audit(app, database, tell);
    this.service = new McpService(app, tell);
    this.transport = new StreamableHttp(this.service);
  }

  readonly handle = async (c: Context): Promise<Response> => {
    const source: Source = {
      transport: 'mcp-remote',
      address: clientAddress(c),
      sessionId: c.req.header(SESSION_HEADER),
    };
    const caller = await this.identify(c, source);
    let text = '';
    await limitBody(c, async () => {
      text = await c.req.text();
    });
    refuseIfDeep(text);
    const body = jsonIn(text);
    const messages = [body].flat();
    // Each message is a row of the audit log, and the rate limit counts only requests.
    if (messages.length > MOST_IN_A_BATCH)
      throw new Refusal(413, `A batch may have ${MOST_IN_A_BATCH} messages. Send fewer at a time.`);
    const exchange = new Exchange((entry) => this.audit.record({ ...source, holder: caller.holder }, entry));
    const headers = new Headers(c.req.raw.headers);
    const { url, method, signal } = c.req.raw;
    const request = new Request(url, { method, headers, signal, ...(method === 'POST' && { body: text }) });
    for (const message of messages) exchange.received(message);
    const response = await this.transport.handle(request, body, caller);
    source.sessionId ??= response.headers.get(SESSION_HEADER) ?? undefined;
    return watched(response, exchange);
  };

  async close(): Promise<void> {
    await this.service.close();
    await this.transport.close();
    await this.audit.close();
  }

  private async identify(c: Context, source: Source): Promise<Caller> {
    const { app, login, tell } = this.options;
    let cause: { reason?: string; holder?: KeyHolder | undefined } = {};
    try {
      const who = await login.identify(c, async (secret) => {
        const check = await this.keys.check(secret);
        if (check.status !== 'accepted') cause = check;
        return holderIn(check, tell);
      });
      if (who !== 'token') return remoteCaller(who, app);
      const check = await this.keys.check(undefined);
      if (check.status === 'unavailable') cannotCheck(check.reason, tell);
      return operator();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.audit.record(
        { ...source, holder: cause.holder },
        denial(error.status, cause.reason ?? error.message),
      );
      error.code =
        error.status === 401 && !presentedSecret(c) ? 'missing_api_key' : ERROR_CODES[error.status];
      throw error;
    }
  }
}

/** The transport reports what is not JSON. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
