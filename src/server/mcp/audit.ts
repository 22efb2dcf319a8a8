import type { App } from '../../app/app.js';
import { isSecretName } from '../../config/secrets.js';
import { REDACTED } from '../../runtime/text.js';
import { codeOf, NO_SUCH_TABLE } from '../../solidx/platform/database.js';
import { describeFailure, type ServerDatabase } from '../database.js';
import type { KeyHolder } from '../keys/keys.js';

const RETRY_MS = 2000;
const ROWS_IN_A_WRITE = 50;
/** How much is held through an outage, in characters. */
const MOST_HELD = 50_000_000;
const API_KEY = /sldx_\w{8,}/g;

// created_at has no zone, so the server converts it, as it does its own now().
const INSERT = `
  INSERT INTO ss_mcp_audit_log (created_at, user_id, api_key_id, username, transport, mcp_session_id, client_addr,
    method, request_id, tool_name, request_params, status, response_result, error_code, error_message, duration_ms)
  SELECT * FROM json_to_recordset($1) AS row(at timestamptz, "userId" int, "keyId" int, username text,
    transport text, "sessionId" text, address text, method text, "requestId" text, tool text, params text,
    status text, result text, "errorCode" int, "errorMessage" text, milliseconds real)`;

/** Where a request came from. The transports' names are solidx-agent's. */
export interface Source {
  transport: 'stdio' | 'mcp-remote';
  holder?: KeyHolder | undefined;
  sessionId?: string | undefined;
  address?: string | undefined;
}

export interface Entry {
  method: string;
  status: 'success' | 'error' | 'denied' | 'waiting' | 'cancelled';
  requestId?: string | undefined;
  tool?: string | undefined;
  params?: unknown;
  result?: unknown;
  errorCode?: number | undefined;
  errorMessage?: string | undefined;
  milliseconds?: number;
}

export function denial(httpStatus: number, reason: string): Entry {
  return { method: 'auth.denied', status: 'denied', errorCode: httpStatus, errorMessage: reason };
}

/** Writes to core's `ss_mcp_audit_log` behind the answers, and holds the rows through an outage. */
export class Audit {
  private readonly held: string[] = [];
  private heldLength = 0;
  private writing: Promise<void> | undefined;
  private retry: NodeJS.Timeout | undefined;
  private lastWarning = '';

  constructor(
    private readonly app: App,
    private readonly database: ServerDatabase,
    private readonly warn: (message: string) => void,
  ) {}

  record({ transport, holder, sessionId, address }: Source, entry: Entry): void {
    const { enabled, log_response_results, max_payload_chars } = this.app.settings.mcp.audit;
    if (!enabled) return;
    const clean = (text: string | undefined, most: number): string | undefined =>
      text && storable(this.masked(text), most);
    const row = JSON.stringify({
      ...entry,
      userId: holder?.userId,
      keyId: holder?.keyId,
      at: new Date(),
      transport,
      username: clean(holder?.username, 128),
      sessionId: clean(sessionId, 64),
      address: clean(address, 64),
      method: clean(entry.method, 64),
      requestId: clean(entry.requestId, 64),
      tool: clean(entry.tool, 128),
      params: this.payload(entry.params),
      result: log_response_results ? this.payload(entry.result) : undefined,
      errorMessage: clean(entry.errorMessage, max_payload_chars),
    });
    if (this.heldLength + row.length > MOST_HELD) {
      this.warnOnce('The audit log has been out of reach for too long, so new rows are dropped.');
      return;
    }
    this.held.push(row);
    this.heldLength += row.length;
    if (!this.retry) void this.flush();
  }

  async close(): Promise<void> {
    await this.flush();
    clearTimeout(this.retry);
    if (this.held.length > 0) this.warn(`Rows that never reached the audit log: ${this.held.length}.`);
  }

  private flush(): Promise<void> {
    clearTimeout(this.retry);
    this.retry = undefined;
    this.writing ??= this.write().then(
      () => {
        this.writing = undefined;
        return this.held.length > 0 ? this.flush() : undefined;
      },
      (error: unknown) => {
        this.writing = undefined;
        this.warnOnce(`The audit log cannot be written (${describeFailure(error)}). Its rows are held.`);
        this.retry = setTimeout(() => void this.flush(), RETRY_MS).unref();
      },
    );
    return this.writing;
  }

  private async write(): Promise<void> {
    const rows = this.held.slice(0, ROWS_IN_A_WRITE);
    if (rows.length === 0) return;
    try {
      if (this.database.isConfigured) await this.database.query(INSERT, [`[${rows.join()}]`]);
      this.lastWarning = '';
    } catch (error) {
      // The table is core's to make.
      if (codeOf(error) !== NO_SUCH_TABLE) throw error;
      this.warnOnce('This SolidX has no table ss_mcp_audit_log, so only the sessions record the tool calls.');
    }
    for (const row of this.held.splice(0, rows.length)) this.heldLength -= row.length;
  }

  private payload(value: unknown): string | undefined {
    if (value === undefined) return undefined;
    const most = this.app.settings.mcp.audit.max_payload_chars;
    try {
      const json = JSON.stringify(value, (key, item: unknown) => {
        if (typeof item !== 'string') return item;
        if (isSecretName(key)) return REDACTED;
        // Escapes would disguise a secret. All other text is masked in one go.
        return JSON.stringify(item).length > item.length + 2 ? this.masked(item) : item;
      });
      return storable(this.masked(json), most);
    } catch {
      return storable('[nested too deeply]', most);
    }
  }

  private masked(text: string): string {
    return this.app.redact(text, this.app.folder).replace(API_KEY, REDACTED);
  }

  private warnOnce(message: string): void {
    if (message !== this.lastWarning) this.warn(message);
    this.lastWarning = message;
  }
}

/** PostgreSQL refuses NUL and half a surrogate pair, and one such row would hold up all the others. */
function storable(text: string, most: number): string {
  const cut = text.length > most ? `${text.slice(0, most - 1)}…` : text;
  return cut.replaceAll('\0', '\uFFFD').toWellFormed();
}
