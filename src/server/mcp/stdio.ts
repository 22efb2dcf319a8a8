import { randomUUID } from 'node:crypto';
import { PassThrough, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { App } from '../../app/app.js';
import { InputError } from '../../runtime/errors.js';
import { signalOnce } from '../../runtime/signal.js';
import type { ServerDatabase } from '../database.js';
import type { KeyCheck } from '../keys/keys.js';
import { Audit, denial, type Source } from './audit.js';
import { type Caller, mcpKeys, operator } from './caller.js';
import { Exchange } from './exchange.js';
import { McpService } from './service.js';

/** How long answers may take once the input has closed, as it does at once behind `echo … |`. */
const LAST_ANSWERS_MS = 1500;
const POLL_MS = 10;
const DENIAL_CODES = { refused: 401, forbidden: 403, unavailable: 503 };

export interface StdioOptions {
  app: App;
  database: ServerDatabase;
  tell(message: string): void;
  stopped: Promise<void>;
}

/** Serves until the input closes or `stopped` resolves. Throws if the key is no good, or stops being so. */
export async function serveOverStdio({ app, database, tell, stopped }: StdioOptions): Promise<void> {
  const output = claimStdout();
  const keys = mcpKeys(app, database);
  const key = app.loaded.env.SOLIDX_API_KEY;
  const audit = new Audit(app, database, tell);
  const first = await keys.check(key);
  const holder = 'holder' in first ? first.holder : undefined;
  const source: Source = { transport: 'stdio', sessionId: randomUUID(), holder };
  const lost = new AbortController();

  const admit = (check: KeyCheck): Caller => {
    if (check.status === 'accepted' || check.status === 'no-keys') return operator(holder);
    audit.record(source, denial(DENIAL_CODES[check.status], check.reason));
    if (check.status === 'unavailable') throw new Error(check.reason);
    lost.abort(
      new InputError(
        `${check.reason} Set SOLIDX_API_KEY to a key, made in SolidX, whose user has ${app.settings.mcp.remote.required_permission}.`,
      ),
    );
    throw lost.signal.reason;
  };
  // Whoever was let in with no key stays, although their first solid_up makes the table of keys.
  const identify = async (fresh: boolean): Promise<Caller> =>
    admit(holder ? await keys.check(key, { fresh }) : first);
  const revalidation = setInterval(() => {
    if (!holder) return;
    identify(true).then(
      () => audit.record(source, { method: 'auth.revalidate', status: 'success' }),
      (error: Error) => lost.signal.aborted || tell(`${error.message} Calls are refused until it can.`),
    );
  }, app.settings.mcp.remote.stdio_revalidate_seconds * 1000);

  try {
    admit(first);
    audit.record(source, { method: 'auth.startup', status: 'success' });
    const service = new McpService(app, tell);
    const exchange = new Exchange((entry) => audit.record(source, entry));
    const transport = new WatchedTransport(exchange, output);
    const connection = serveStdio(() => service.server(() => identify(false)), {
      transport,
      onerror(error) {
        app.log.debug(error.message);
        // The SDK then closes the connection, and tells nobody why.
        if (error.message.includes('exceeded maximum size'))
          lost.abort(new InputError('A message is over the limit of 10 MiB. Send less at a time.'));
      },
    });
    const revoked = new Promise((resolve) => lost.signal.addEventListener('abort', resolve));
    await Promise.race([finished(process.stdin).catch(() => {}), transport.closed.promise, stopped, revoked]);
    const end = Date.now() + LAST_ANSWERS_MS;
    do await sleep(POLL_MS);
    while (!exchange.isAnswered && Date.now() < end);
    await connection.close();
    await service.close();
    exchange.end();
    lost.signal.throwIfAborted();
  } finally {
    clearInterval(revalidation);
    process.stdin.destroy();
    await audit.close();
  }
}

/** From here on, whatever else writes to stdout, such as the project's code generator, goes to stderr. */
function claimStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return new Writable({ write: (chunk, _, done) => void write(chunk, done) });
}

/** Shows every message to the exchange, and outlives the input so that the last answers get out. */
class WatchedTransport extends StdioServerTransport {
  readonly closed = signalOnce();

  constructor(
    private readonly exchange: Exchange,
    output: Writable,
  ) {
    super(process.stdin.pipe(new PassThrough(), { end: false }), output);
  }

  override start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      this.exchange.received(message);
      deliver?.(message);
    };
    return super.start();
  }

  override send(message: JSONRPCMessage): Promise<void> {
    const sending = super.send(message);
    this.exchange.sent(message);
    return sending;
  }

  override close(): Promise<void> {
    this.closed.resolve();
    return super.close();
  }
}
