import { randomUUID } from 'node:crypto';
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  type McpHandlerRequestOptions,
  type McpHttpHandler,
  type Server,
  WebStandardStreamableHTTPServerTransport as Transport,
} from '@modelcontextprotocol/server';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { LRUCache } from 'lru-cache';
import { BODY_LIMIT } from '../http/app.js';
import type { Caller } from './caller.js';
import { cancelledBy, type Exchange } from './exchange.js';
import type { McpService } from './service.js';

export const SESSION_HEADER = 'mcp-session-id';

const SESSIONS_OF_A_CALLER = 100;
const STREAM = 'text/event-stream';

/** Streamable HTTP in both generations. The older needs a session, to ask a person and to be cancelled. */
export class StreamableHttp {
  private readonly modern: McpHttpHandler;
  /** By user, so that nobody can use or crowd out another's. */
  private readonly sessions = new Map<number | undefined, LRUCache<string, Transport>>();

  constructor(private readonly service: McpService) {
    this.modern = createMcpHandler(() => this.server(), { legacy: 'reject', maxRequestBodySize: BODY_LIMIT });
  }

  async handle(request: Request, parsedBody: unknown, caller: Caller): Promise<Response> {
    // Nothing is ever sent unasked, so there is no stream to open.
    if (!['POST', 'DELETE'].includes(request.method)) {
      return failure(405, 'Send each message as a POST.', { Allow: 'POST, DELETE' });
    }
    const options = { parsedBody, authInfo: { token: '', clientId: '', scopes: [], extra: { caller } } };
    if (!(await isLegacyRequest(request, parsedBody))) return this.modern.fetch(request, options);

    const sessions = this.sessionsOf(caller);
    const takesStreams = request.headers.get('accept')?.includes(STREAM) === true;
    // The transport insists on both, which curl does not send.
    request.headers.set('accept', `application/json, ${STREAM}`);
    const id = request.headers.get(SESSION_HEADER);
    if (isInitializeRequest(parsedBody)) {
      const transport: Transport = new Transport({
        sessionIdGenerator: randomUUID,
        enableJsonResponse: !takesStreams,
        onsessioninitialized: (made) => void sessions.set(made, transport),
        onsessionclosed: (ended) => void sessions.delete(ended),
      });
      await this.server().connect(transport);
      return transport.handleRequest(request, options);
    }
    if (!id) return this.once(request, options);
    const transport = sessions.get(id);
    if (!transport) return failure(404, 'The session has ended. Initialize again.');
    const response = await transport.handleRequest(request, options);
    // A cancelled request gets no answer, so nothing else would end its stream.
    const cancelled = cancelledBy(parsedBody);
    if (cancelled !== undefined) transport.closeSSEStream(cancelled);
    return response;
  }

  async close(): Promise<void> {
    for (const sessions of this.sessions.values()) sessions.clear();
    await this.modern.close();
  }

  /** A request with no handshake before it, as from a script, gets plain JSON. */
  private async once(request: Request, options: McpHandlerRequestOptions): Promise<Response> {
    const transport = new Transport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await this.server().connect(transport);
    const left = new Promise<Response>((resolve) =>
      request.signal.addEventListener('abort', () => resolve(new Response(null, { status: 499 }))),
    );
    return Promise.race([transport.handleRequest(request, options), left]).finally(() => transport.close());
  }

  private server(): Server {
    return this.service.server(({ http }) => http?.authInfo?.extra?.caller as Caller);
  }

  private sessionsOf({ holder }: Caller): LRUCache<string, Transport> {
    const sessions =
      this.sessions.get(holder?.userId) ??
      new LRUCache<string, Transport>({ max: SESSIONS_OF_A_CALLER, dispose: (old) => void old.close() });
    this.sessions.set(holder?.userId, sessions);
    return sessions;
  }
}

/** The same response, with its messages shown to the exchange as they leave. */
export async function watched(response: Response, exchange: Exchange): Promise<Response> {
  if (!response.body || !response.headers.get('content-type')?.includes(STREAM)) {
    const text = await response.text();
    for (const message of text ? [JSON.parse(text)].flat() : []) exchange.sent(message);
    exchange.end();
    return new Response(text || null, response);
  }
  // In the older generation a call goes on when its client drops, so the audit reads a copy to the end.
  const [forClient, forAudit] = response.body.tee();
  const end = (): void => exchange.end();
  forAudit
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: ({ data }) => void (data && exchange.sent(JSON.parse(data))) }))
    .then(end, end);
  return new Response(forClient, response);
}

function failure(status: number, message: string, headers: Record<string, string> = {}): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }, { status, headers });
}
