import type { App } from '../app/app.js';
import type { Callers } from './callers.js';
import type { McpEndpoint } from './mcp/http.js';
import type { History } from './sessions/history.js';
import type { OpenSessions } from './sessions/open-sessions.js';

/** What the sockets and the routes share. */
export interface Services {
  app: App;
  callers: Callers;
  sessions: OpenSessions;
  history: History;
  mcp: McpEndpoint;
  /** Removes a session that has ended from wherever it is kept. */
  erase(sessionId: string): Promise<void>;
  /** Logs an error that is not the caller's fault. */
  onFault(error: unknown): void;
}
