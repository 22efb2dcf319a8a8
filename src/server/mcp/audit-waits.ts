import type { App } from '../../app/app.js';
import type { AuditTable } from './audit-table.js';
import { auditJson, auditText } from './audit-text.js';

const STATUSES = { done: 'success', failed: 'error', limit: 'error', cancelled: 'cancelled' };

/** Gives the audit rows of calls that waited their outcomes. Another process may have taken the answers. */
export class Waits {
  private readonly calls = new Set<string>();
  private knowsEarlier = false;

  constructor(
    private readonly app: App,
    private readonly table: AuditTable,
  ) {}

  add(call: string): void {
    this.calls.add(call);
  }

  /** Call it when every row is in the table. What fails is tried again the next time. */
  async settle(): Promise<void> {
    const { app, table, calls } = this;
    if (!this.knowsEarlier) for (const id of await table.waitingCalls()) calls.add(id);
    this.knowsEarlier = true;
    for (const id of [...calls]) {
      const summary = await app.store.summary(id);
      if (summary?.status === 'waiting' || summary?.status === 'unfinished') continue;
      calls.delete(id);
      // One that is not in this store is another machine's to settle.
      if (summary) await this.writeOutcome(id).catch(() => calls.add(id));
    }
  }

  private async writeOutcome(id: string): Promise<void> {
    const { app, table } = this;
    const events = await app.store.read(id, 0);
    const answered = events.findLast((event) => event.type === 'approval_answered');
    const outcome = events.findLast((event) => event.type === 'turn_finished')?.outcome;
    if (!outcome) return;
    const status = answered?.answer.decision === 'reject' ? 'denied' : STATUSES[outcome.status];
    const text = auditText(app, outcome.text);
    const result = { answeredBy: answered?.by, ...(app.settings.mcp.audit.log_response_results && { text }) };
    await table.settle(id, status, auditJson(app, result), status === 'success' ? undefined : text);
  }
}
