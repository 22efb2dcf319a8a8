import type { App } from '../../app/app.js';
import { describeFailure, type ServerDatabase } from '../database.js';
import type { KeyHolder } from '../keys/keys.js';
import { AuditTable, WAITS_AS } from './audit-table.js';
import { auditJson, auditText } from './audit-text.js';
import { Waits } from './audit-waits.js';

const RETRY_MS = 2000;
const SETTLE_MS = 2000;
const ROWS_IN_A_WRITE = 50;
/** How much is held through an outage, in characters. */
const MOST_HELD = 50_000_000;

/** Where a request came from. The transports' names are solidx-agent's. */
export interface Source {
  transport: 'stdio' | 'mcp-remote';
  holder?: KeyHolder | undefined;
  sessionId?: string | undefined;
  address?: string | undefined;
}

export interface Entry {
  method: string;
  status: 'success' | 'error' | 'denied' | 'asked' | 'waiting' | 'cancelled';
  /** The id of the stored call that waits. */
  waitsAs?: string;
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
  private readonly table: AuditTable;
  private readonly waits: Waits;
  private hasReachedLog = false;
  private settling: Promise<void> | undefined;
  private readonly settler = setInterval(() => void this.settle(), SETTLE_MS).unref();

  constructor(
    private readonly app: App,
    private readonly database: ServerDatabase,
    private readonly warn: (message: string) => void,
  ) {
    this.table = new AuditTable(database);
    this.waits = new Waits(app, this.table);
  }

  record({ transport, holder, sessionId, address }: Source, entry: Entry): void {
    const { app } = this;
    const { enabled, log_response_results } = app.settings.mcp.audit;
    if (!enabled) return;
    const row = JSON.stringify({
      ...entry,
      userId: holder?.userId,
      keyId: holder?.keyId,
      at: new Date(),
      transport,
      username: auditText(app, holder?.username, 128),
      sessionId: auditText(app, sessionId, 64),
      address: auditText(app, address, 64),
      method: auditText(app, entry.method, 64),
      requestId: auditText(app, entry.requestId, 64),
      tool: auditText(app, entry.tool, 128),
      params: auditJson(app, entry.params),
      result: log_response_results ? auditJson(app, entry.result) : undefined,
      errorMessage: entry.waitsAs ? WAITS_AS + entry.waitsAs : auditText(app, entry.errorMessage),
    });
    if (this.heldLength + row.length > MOST_HELD) {
      this.warnOnce('The audit log has been out of reach for too long, so new rows are dropped.');
      return;
    }
    this.held.push(row);
    this.heldLength += row.length;
    if (entry.waitsAs) this.waits.add(entry.waitsAs);
    if (!this.retry) void this.flush();
  }

  async close(): Promise<void> {
    clearInterval(this.settler);
    await this.flush();
    await this.settling;
    await this.settle();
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
    if (this.database.isConfigured) {
      await this.table.insert(rows);
      this.lastWarning = '';
      this.hasReachedLog = true;
    } else {
      this.warnOnce('There is no database for ss_mcp_audit_log, so only the sessions record the tool calls.');
    }
    for (const row of this.held.splice(0, rows.length)) this.heldLength -= row.length;
  }

  private async settle(): Promise<void> {
    if (!this.hasReachedLog || this.held.length > 0) return;
    this.settling ??= Promise.allSettled([this.waits.settle()]).then(() => (this.settling = undefined));
    await this.settling;
  }

  private warnOnce(message: string): void {
    if (message !== this.lastWarning) this.warn(message);
    this.lastWarning = message;
  }
}
