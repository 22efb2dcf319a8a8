import type { App } from '../app/app.js';
import { messageOf } from '../runtime/errors.js';
import { Callers } from './callers.js';
import { describeFailure, ServerDatabase } from './database.js';
import { listen } from './http/listen.js';
import { Login, type ServerToken, serverToken } from './http/login.js';
import { McpEndpoint } from './mcp/http.js';
import { Recorder } from './records/recorder.js';
import { AgentTables } from './records/tables.js';
import { createRoutes } from './routes.js';
import type { Services } from './services.js';
import { History } from './sessions/history.js';
import { LocalRunner } from './sessions/local-runner.js';
import { OpenSessions } from './sessions/open-sessions.js';
import type { Runner } from './sessions/runner.js';
import { closeSockets, socketServer } from './socket/route.js';

export interface ServerOptions {
  host: string;
  port: number;
  /** For whoever runs the server. */
  tell(message: string): void;
}

export interface RunningServer {
  url: string;
  token: ServerToken;
  /** Takes no more work, gives running turns `graceMs` to end, and tells clients how they did. */
  close(graceMs: number): Promise<void>;
}

export async function startServer(app: App, options: ServerOptions): Promise<RunningServer> {
  const { host, tell } = options;
  const { env, settings } = app.loaded;
  const database = new ServerDatabase(app.folder, env);
  const token = serverToken({ host, token: settings.server.token }, env, database.isConfigured);
  const appAddress = (database.isConfigured && env.BASE_URL?.trim().replace(/\/+$/, '')) || undefined;
  const recorder = env.DATABASE_URL ? new Recorder(app, new AgentTables(database), tell) : undefined;
  const onStored = (id: string): void => recorder?.note(id);
  const runner = await runnerFor(app, onStored, tell);
  const sessions = new OpenSessions(app, runner, onStored);
  const login = new Login(token.value);
  const mcp = new McpEndpoint({ app, database, login, tell });
  const services: Services = {
    app,
    callers: new Callers(login, database, settings.server, appAddress, tell),
    sessions,
    history: new History(app.store, runner, sessions),
    async erase(id) {
      await (recorder?.erase(id) ?? app.store.delete(id));
      await runner.forget(id);
    },
    mcp,
    onFault(error) {
      app.log.error('The server failed.', { error });
      tell(messageOf(error));
    },
  };

  await recorder?.start(runner.project);
  const sockets = socketServer();
  const closeRecords = async (): Promise<void> => {
    await recorder?.close();
    await database.close();
  };
  const listening = await listen(createRoutes(services, host), options, sockets).catch(async (error) => {
    await runner.close(0);
    await closeRecords();
    throw error;
  });
  runner.start?.();
  if (recorder) void tellIfDown(database, tell);
  return {
    url: listening.url,
    token,
    async close(graceMs) {
      await sessions.close(graceMs);
      closeSockets(sockets);
      await Promise.all([listening.close(), mcp.close()]);
      await closeRecords();
    },
  };
}

/** Otherwise a mistyped address would show only at the first message or login. */
async function tellIfDown(database: ServerDatabase, tell: ServerOptions['tell']): Promise<void> {
  await database.query('SELECT 1').catch((error) => {
    tell(
      `The database at DATABASE_URL cannot be reached (${describeFailure(error)}). Sessions are copied there once it can. Check the address, and that PostgreSQL is running.`,
    );
  });
}

async function runnerFor(
  app: App,
  onStored: (sessionId: string) => void,
  tell: ServerOptions['tell'],
): Promise<Runner> {
  if (app.settings.store.type !== 'redis') return new LocalRunner(app);
  return (await import('./queue/runner.js')).QueueRunner.open(app, onStored, tell);
}
