import { AUDIT_DECISIONS, auditTrail, describeDecision } from '../../app/audit.js';
import { InputError } from '../../runtime/errors.js';
import { formatTime } from '../../runtime/format.js';
import { findSession } from '../../runtime/store.js';
import { plainText } from '../../runtime/text.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { type CommonOptions, withApp } from '../options.js';

const USUAL_LIMIT = 100;
const NO_LIMIT = 1e9;
const MINUTES: Record<string, number> = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

interface AuditOptions {
  tool?: string;
  decision?: string;
  since?: string;
  limit?: number;
}

export function auditCommand(
  id: string | undefined,
  options: CommonOptions & AuditOptions,
): Promise<ExitStatus> {
  const decision = options.decision?.toLowerCase();
  if (decision !== undefined && !AUDIT_DECISIONS.some((each) => each === decision)) {
    throw new InputError(
      `There is no decision "${options.decision}". Use one of: ${AUDIT_DECISIONS.join(', ')}.`,
    );
  }
  const since = options.since === undefined ? undefined : momentOf(options.since);
  const limit = options.limit ?? (id === undefined && since === undefined ? USUAL_LIMIT : NO_LIMIT);
  return withApp(options, async ({ store }) => {
    const sessions =
      id === undefined ? await store.list({ limit: NO_LIMIT }) : [await findSession(store, id)];
    const { entries, unreadable } = await auditTrail(store, sessions, {
      tool: options.tool,
      decision,
      since,
      limit,
    });
    const lines = entries.map((entry) =>
      options.json
        ? JSON.stringify({ ...entry, at: new Date(entry.at).toISOString() })
        : `${formatTime(entry.at)}  ${entry.sessionId}  ${describeDecision(entry)}`,
    );
    if (lines.length > 0) console.log(lines.join('\n'));
    else console.error('No decision matches.');
    if (entries.length === limit && !options.limit)
      console.error(`These are the latest ${limit}. --limit gives more.`);
    for (const problem of unreadable) console.error(plainText(problem));
    return unreadable.length > 0 ? EXIT.failed : EXIT.done;
  });
}

function momentOf(text: string): number {
  const [, count, unit = ''] = /^(\d+) ?([mhdw])$/.exec(text.trim().toLowerCase()) ?? [];
  if (count) return Date.now() - Number(count) * (MINUTES[unit] ?? 0) * 60_000;
  // A bare date would be read as midnight in UTC, while the list shows local time.
  const moment = /^\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(text.length === 10 ? `${text}T00:00` : text)
    : Number.NaN;
  if (!Number.isNaN(moment)) return moment;
  throw new InputError(
    `--since cannot read "${text}". Write 2027-01-31, "2027-01-31 14:00", 30m, 12h or 7d.`,
  );
}
