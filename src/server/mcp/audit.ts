import type { App } from '../../app/app.js';
import { isSecretName } from '../../config/secrets.js';
import { REDACTED } from '../../runtime/text.js';
import { describeFailure, type ServerDatabase, storable } from '../database.js';
import type { KeyHolder } from '../keys/keys.js';
import { AuditTable, WAITS_AS } from './audit-table.js';

const RETRY_MS = 2000;
/** How often to look for answers, which another process may have taken. */
const SETTLE_MS = 2000;
const ROWS_IN_A_WRITE = 50;
/** How much is held through an outage, in characters. */
const MOST_HELD = 50_000_000;
const API_KEY = /sldx_\w{8,}/g;

const STATUSES = { done: 'success', failed: 'error', limit: 'error', cancelled: 'cancelled' };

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
  private readonly waiting = new Set<string>();
  /** The rows that earlier servers left waiting are read once, when the log has first been reached. */
  private earlier: 'unseen' | 'due' | 'read' = 'unseen';
  private settling: Promise<void> | undefined;
  private readonly settler = setInterval(() => void this.settle(), SETTLE_MS).unref();

  constructor(
    private readonly app: App,
    private readonly database: ServerDatabase,
    private readonly warn: (message: string) => void,
  ) {
    this.table = new AuditTable(database);
  }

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
      errorMessage: entry.waitsAs ? WAITS_AS + entry.waitsAs : clean(entry.errorMessage, max_payload_chars),
    });
    if (this.heldLength + row.length > MOST_HELD) {
      this.warnOnce('The audit log has been out of reach for too long, so new rows are dropped.');
      return;
    }
    this.held.push(row);
    this.heldLength += row.length;
    if (entry.waitsAs) this.waiting.add(entry.waitsAs);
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
      if (this.earlier === 'unseen') this.earlier = 'due';
    } else {
      this.warnOnce('There is no database for ss_mcp_audit_log, so only the sessions record the tool calls.');
    }
    for (const row of this.held.splice(0, rows.length)) this.heldLength -= row.length;
  }

  /** What fails is tried again. */
  private settle(): Promise<void> {
    this.settling ??= this.settleAnswered()
      .catch(() => {})
      .finally(() => {
        this.settling = undefined;
      });
    return this.settling;
  }

  /** Gives the rows of calls that waited their outcomes. */
  private async settleAnswered(): Promise<void> {
    const { store } = this.app;
    if (this.earlier === 'unseen' || this.held.length > 0) return;
    if (this.earlier === 'due') for (const id of await this.table.waitingCalls()) this.waiting.add(id);
    this.earlier = 'read';
    for (const id of [...this.waiting]) {
      const summary = await store.summary(id);
      if (summary?.status === 'waiting' || summary?.status === 'unfinished') continue;
      this.waiting.delete(id);
      // One that is not in this store is another machine's to settle.
      if (!summary) continue;
      await this.writeOutcome(id).catch(() => this.waiting.add(id));
    }
  }

  private async writeOutcome(id: string): Promise<void> {
    const { log_response_results, max_payload_chars } = this.app.settings.mcp.audit;
    const events = await this.app.store.read(id, 0);
    const answered = events.findLast((event) => event.type === 'approval_answered');
    const outcome = events.findLast((event) => event.type === 'turn_finished')?.outcome;
    if (!outcome) return;
    const status = answered?.answer.decision === 'reject' ? 'denied' : STATUSES[outcome.status];
    const text = storable(this.masked(outcome.text), max_payload_chars);
    const result = this.payload({ answeredBy: answered?.by, ...(log_response_results && { text }) });
    await this.table.settle(id, status, result, status === 'success' ? undefined : text);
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
      return '[nested too deeply]';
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
