import { chunk, truncate } from 'lodash-es';
import { messageOf } from '../runtime/errors.js';
import type { StoredEvent } from '../runtime/events.js';
import type { Json } from '../runtime/model.js';
import { describeRule, namesTool } from '../runtime/policy.js';
import type { Preview } from '../runtime/preview.js';
import type { JournalStore, SessionSummary } from '../runtime/store.js';
import { visibleText } from '../runtime/text.js';

export const AUDIT_DECISIONS = [
  'allowed',
  'refused',
  'asked',
  'approved',
  'rejected',
  'edited',
  'revoked',
] as const;
const READ_TOGETHER = 32;
const SUBJECT_WIDTH = 100;

/** The policy allows, refuses or asks. A person approves, rejects, edits, or revokes a rule of the session. */
export interface AuditEntry {
  at: number;
  sessionId: string;
  seq: number;
  decision: (typeof AUDIT_DECISIONS)[number];
  /** Who answered or, where the policy decided, whose process applied it. */
  by: string;
  reason: string;
  tool: string;
  /** The command, or else the call's title. */
  subject: string;
  callId?: string;
  agent?: string;
  /** What an edit changed the arguments to. */
  args?: Json;
}

export interface AuditFilter {
  /** A `*` at its end stands for any rest. */
  tool?: string | undefined;
  decision?: string | undefined;
  since?: number | undefined;
  limit: number;
}

/** The decisions in one session's journal, oldest first. */
export function decisionsIn(events: readonly StoredEvent[]): AuditEntry[] {
  const agents = new Map<string, string>();
  const asked = new Map<string, { tool: string; subject: string }>();
  const entries: AuditEntry[] = [];
  for (const event of events) {
    const add = (entry: Omit<AuditEntry, 'at' | 'sessionId' | 'seq' | 'by'>, by = 'unknown'): void => {
      const { at, sessionId, seq } = event;
      entries.push({ at, sessionId, seq, by, agent: agents.get(entry.callId ?? ''), ...entry });
    };
    if (event.type === 'turn_started' && event.call) agents.set(event.call.id, event.agent);
    else if (event.type === 'model_replied')
      for (const { id } of event.message.calls) agents.set(id, event.agent);
    else if (event.type === 'approval_requested') {
      const { callId, tool, preview, reason, actor } = event.approval;
      asked.set(callId, { tool, subject: subjectOf(preview) });
      add({ decision: 'asked', callId, tool, subject: subjectOf(preview), reason }, actor);
    } else if (event.type === 'approval_answered') {
      const { callId, answer, by } = event;
      const { tool = '', subject = '' } = asked.get(callId) ?? {};
      const call = { callId, tool, subject };
      if (answer.decision === 'edit') add({ ...call, decision: 'edited', reason: '', args: answer.args }, by);
      else if (answer.decision === 'reject')
        add({ ...call, decision: 'rejected', reason: answer.reason ?? '' }, by);
      else if (event.reason) add({ ...call, decision: 'allowed', reason: event.reason }, by);
      else {
        const rules = answer.rules?.map((rule) => `"${describeRule(rule)}"`).join(', ');
        add({ ...call, decision: 'approved', reason: rules ? `added ${rules}` : '' }, by);
      }
    } else if (event.type === 'tool_started') {
      const { callId, tool, preview, allowedBy, actor } = event;
      const wasAnswered = asked.get(callId)?.subject === subjectOf(preview);
      if (!wasAnswered)
        add({ decision: 'allowed', callId, tool, subject: subjectOf(preview), reason: allowedBy }, actor);
    } else if (event.type === 'tool_finished' && event.refusal) {
      const { reason, preview, actor } = event.refusal;
      add(
        { decision: 'refused', callId: event.callId, tool: event.tool, subject: subjectOf(preview), reason },
        actor,
      );
    } else if (event.type === 'rule_removed') {
      add(
        { decision: 'revoked', tool: event.rule.tool, subject: describeRule(event.rule), reason: '' },
        event.by,
      );
    }
  }
  return entries;
}

/** The latest decisions of these sessions, oldest first. A session that cannot hold one of them is not read. */
export async function auditTrail(
  store: JournalStore,
  sessions: readonly SessionSummary[],
  { tool = '*', decision, since = 0, limit }: AuditFilter,
): Promise<{ entries: AuditEntry[]; unreadable: string[] }> {
  const wanted = (entry: AuditEntry): boolean =>
    entry.at >= since && (decision ?? entry.decision) === entry.decision && namesTool(tool, entry.tool);
  const unreadable: string[] = [];
  const read = (id: string): Promise<StoredEvent[]> =>
    store.read(id, 0).catch((error) => {
      unreadable.push(messageOf(error));
      return [];
    });
  let entries: AuditEntry[] = [];
  let oldest = since;
  const trim = (): void => {
    entries = entries.sort((a, b) => a.at - b.at || a.seq - b.seq).slice(-limit);
    if (entries.length === limit) oldest = entries[0]?.at ?? oldest;
  };
  for (const batch of chunk(sessions, READ_TOGETHER)) {
    // The summary of an open turn may be older than its last decision.
    const recent = batch.filter(
      ({ updatedAt, status }) => updatedAt >= oldest || status === 'unfinished' || status === 'waiting',
    );
    for (const events of await Promise.all(recent.map(({ id }) => read(id)))) {
      for (const entry of decisionsIn(events)) if (wanted(entry)) entries.push(entry);
    }
    if (entries.length >= limit * 2) trim();
  }
  trim();
  return { entries, unreadable };
}

/** One line. */
export function describeDecision({ callId = '', decision, tool, subject, by, reason }: AuditEntry): string {
  const what = truncate(visibleText(subject.slice(0, SUBJECT_WIDTH * 2)), { length: SUBJECT_WIDTH });
  const byPolicy = ['allowed', 'refused', 'asked'].includes(decision);
  const why = byPolicy ? `${reason}, for ${by}` : [`by ${by}`, reason].filter(Boolean).join(': ');
  const line = `${callId.padEnd(4)} ${decision.padEnd(8)}  ${tool}: ${what} · ${why}`;
  return visibleText(line).replaceAll('\n', '\\n');
}

function subjectOf({ title, detail }: Preview): string {
  return detail?.kind === 'command' ? detail.text : title;
}
