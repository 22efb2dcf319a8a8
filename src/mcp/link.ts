import { once } from 'node:events';
import { resolve } from 'node:path';
import { Client, ProtocolError, SdkError, SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import manifest from '../../package.json' with { type: 'json' };
import type { McpServerSettings } from '../config/schema.js';
import { messageOf } from '../runtime/errors.js';
import { oneLine } from '../runtime/text.js';
import type { ToolContext, ToolOutput } from '../runtime/tool.js';
import { type Catalog, pageSchema, readCatalog, type ServerTool } from './catalog.js';
import { HttpTransport } from './http.js';
import { bounded } from './limits.js';
import { outputOf } from './result.js';
import { StdioTransport } from './stdio.js';

const LONGEST_INSTRUCTIONS = 2000;
const LONGEST_REASON = 500;

export interface Target {
  name: string;
  settings: McpServerSettings;
  folder: string;
  /** What a program inherits, and where proxies are named. */
  env: NodeJS.ProcessEnv;
}

export type CallContext = Pick<ToolContext, 'signal' | 'onStatus'>;

/** The server no longer knows the session, so it did not take the call. */
export class SessionExpired extends Error {}

/** One conversation with a server, through the SDK. Once it has ended it is not used again. */
export class Link {
  catalog: Catalog = { tools: [], warnings: [] };
  private client!: Client;
  private transport: StdioTransport | HttpTransport | undefined;
  private stale = true;
  private listing: Promise<void> = Promise.resolve();
  private readonly ended = new AbortController();

  /** `onEnd` hears of an end after `open` has succeeded. */
  constructor(
    private readonly target: Target,
    private readonly onEnd: (reason: string) => void,
  ) {}

  get revision(): string | undefined {
    return this.client.getNegotiatedProtocolVersion();
  }

  get instructions(): string {
    return bounded(this.client.getInstructions() ?? '', LONGEST_INSTRUCTIONS);
  }

  get stderr(): string {
    return this.transport instanceof StdioTransport ? this.transport.stderr : '';
  }

  async open(): Promise<void> {
    const seconds = this.target.settings.connect_timeout;
    const silent = new Error(`It did not answer within ${seconds} s (connect_timeout).`);
    const deadline = setTimeout(() => this.ended.abort(silent), seconds * 1000);
    try {
      await Promise.race([this.negotiate().then(() => this.refresh()), once(this.ended.signal, 'abort')]);
      this.ended.signal.throwIfAborted();
      this.client.onclose = () => this.onEnd(this.transport?.fault ?? 'The connection was closed.');
    } catch (error) {
      throw new Error(this.explain(error));
    } finally {
      clearTimeout(deadline);
    }
  }

  /** Lists the tools again if the server has said that they changed. */
  refresh(): Promise<void> {
    if (!this.stale) return this.listing;
    this.stale = false;
    this.listing = this.list().catch((error) => {
      this.stale = true;
      throw new Error(this.explain(error));
    });
    return this.listing;
  }

  async call(
    tool: ServerTool,
    args: Record<string, unknown>,
    { signal, onStatus }: CallContext,
  ): Promise<ToolOutput> {
    const seconds = this.target.settings.timeout;
    try {
      const result = await this.client.callTool(
        { name: tool.ownName, arguments: args },
        {
          signal,
          timeout: seconds * 1000,
          resetTimeoutOnProgress: true,
          toolDefinition: { name: tool.ownName, inputSchema: { ...tool.schema, type: 'object' } },
          onprogress: ({ message, progress, total }) =>
            onStatus(oneLine(message ?? (total ? `${progress} of ${total}` : `${progress}`), LONGEST_REASON)),
        },
      );
      return outputOf(result);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ProtocolError) return { text: bounded(error.message, 10_000), failed: true };
      if (hasCode(error, SdkErrorCode.RequestTimeout))
        throw new Error(`No result came within ${seconds} s (timeout), so the call was cancelled.`);
      throw this.isExpiry(error) ? new SessionExpired(this.explain(error)) : new Error(this.explain(error));
    }
  }

  async close(): Promise<void> {
    this.ended.abort();
    await this.transport?.close();
  }

  private async negotiate(): Promise<void> {
    try {
      // An older program may ignore the first request, so time is left for the old handshake.
      await this.connect('auto', this.target.settings.url ? 1 : 1 / 3);
    } catch (error) {
      // Some older servers crash on the new revision's first request. A new one that was slow to start
      // has missed it, and refuses the old handshake.
      const crashed = hasCode(error, SdkErrorCode.EraNegotiationFailed);
      if (!crashed && !(error instanceof ProtocolError)) throw error;
      await this.transport?.close();
      await this.connect(crashed ? 'legacy' : 'auto');
    }
  }

  private connect(mode: 'auto' | 'legacy', probeShare = 1): Promise<void> {
    this.ended.signal.throwIfAborted();
    const { settings, folder, env } = this.target;
    const { url, headers, command = '', args, cwd = '.' } = settings;
    const timeout = settings.connect_timeout * 1000;
    this.transport = url
      ? new HttpTransport(url, headers, env)
      : new StdioTransport({ command, args, cwd: resolve(folder, cwd), env: { ...env, ...settings.env } });
    const onChanged = (): void => {
      this.stale = true;
    };
    this.client = new Client(
      { name: manifest.name, version: manifest.version },
      {
        versionNegotiation: { mode, probe: { timeoutMs: timeout * probeShare } },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
      },
    );
    return this.client.connect(this.transport, { timeout, signal: this.ended.signal });
  }

  private async list(): Promise<void> {
    if (!this.client.getServerCapabilities()?.tools) return;
    const options = { timeout: this.target.settings.connect_timeout * 1000 };
    this.catalog = await readCatalog(this.target.name, (cursor) =>
      this.client.request({ method: 'tools/list', params: { cursor } }, pageSchema, options),
    );
  }

  /** The protocol says 404, but servers built on the SDK's examples say 400. */
  private isExpiry(error: unknown): boolean {
    if (
      !(error instanceof SdkHttpError && this.transport instanceof HttpTransport && this.transport.sessionId)
    )
      return false;
    return error.status === 404 || (error.status === 400 && /session/i.test(error.message));
  }

  private explain(error: unknown): string {
    if (this.transport?.fault) return this.transport.fault;
    if (error instanceof SdkHttpError) return `It answered HTTP ${error.status}.${remedyFor(error.status)}`;
    let cause = error;
    while (cause instanceof Error && cause.cause) cause = cause.cause;
    const code = cause !== error && (cause as NodeJS.ErrnoException).code;
    return code ? `It cannot be reached (${code}).` : oneLine(messageOf(error), LONGEST_REASON);
  }
}

function hasCode(error: unknown, code: SdkErrorCode): boolean {
  return error instanceof SdkError && error.code === code;
}

function remedyFor(status: number): string {
  if (status === 401 || status === 403)
    return ' Give it a valid key in headers; signing in with OAuth is not supported.';
  if (status >= 300 && status < 400) return ' That is a redirect: set url to where the server now is.';
  return status === 404 || status === 405 ? ' Check that url is its Streamable HTTP endpoint.' : '';
}
