import type { SessionSummary } from '../../runtime/store.js';
import { type ServerDatabase, storable } from '../database.js';
import { userIdOf } from '../owners.js';
import type { Narrator } from '../sessions/narrator.js';
import { EVENT_COLUMNS, type EventRow } from './rows.js';

const COLUMNS = Object.keys(EVENT_COLUMNS) as (keyof EventRow)[];
const COMMON = `id serial PRIMARY KEY, created_at timestamp NOT NULL DEFAULT now(),
  updated_at timestamp NOT NULL DEFAULT now(), deleted_at timestamp`;

// For a database in which core has not made them.
const CREATE = `
  CREATE TABLE IF NOT EXISTS ss_agent_sessions (${COMMON}, session_id varchar NOT NULL UNIQUE, user_id integer,
    project_root text, model_name varchar NOT NULL, status varchar NOT NULL, total_cost real NOT NULL DEFAULT 0,
    total_steps integer NOT NULL DEFAULT 0, total_input_tokens integer NOT NULL DEFAULT 0,
    total_output_tokens integer NOT NULL DEFAULT 0, summary text);
  CREATE TABLE IF NOT EXISTS ss_agent_events (${COMMON}, session_id varchar NOT NULL,
    ${COLUMNS.slice(1).map((name) => `${name} ${EVENT_COLUMNS[name]}`)});
  CREATE INDEX IF NOT EXISTS ss_agent_events_session_id ON ss_agent_events (session_id)`;

const POSITION = `
  SELECT (SELECT xmin::text FROM ss_agent_sessions WHERE session_id = $1) AS version,
    (SELECT event_data FROM ss_agent_events WHERE id = (
      SELECT max(id + 0) FROM ss_agent_events WHERE session_id = $1)) AS last`;

// One statement, which writes nothing unless the session's row is still the version that was read. So neither a
// second server nor a retry after a lost reply doubles a row.
const APPEND = `
  WITH session AS (
    INSERT INTO ss_agent_sessions AS s (session_id, created_at, user_id, project_root, summary, model_name, status,
      total_cost, total_steps, total_input_tokens, total_output_tokens)
    VALUES ($2, $3::timestamptz, $4, $5, $6, $7, $8, $9, $10, $11, $12)
    ON CONFLICT (session_id) DO UPDATE SET updated_at = now(), model_name = $7, status = $8, total_cost = $9,
      total_steps = $10, total_input_tokens = $11, total_output_tokens = $12
    WHERE s.xmin::text = $1 RETURNING session_id, xmin::text AS version
  ), events AS (
    INSERT INTO ss_agent_events (session_id, ${COLUMNS})
    SELECT session_id, ${COLUMNS} FROM session,
      unnest(${COLUMNS.map((name, index) => `$${index + 13}::${EVENT_COLUMNS[name]}[]`)})
      WITH ORDINALITY AS given (${COLUMNS}, place) ORDER BY place
  )
  SELECT version FROM session`;

const ERASE = `
  WITH events AS (DELETE FROM ss_agent_events WHERE session_id = $1)
  DELETE FROM ss_agent_sessions WHERE session_id = $1`;

/** Core's two tables of agent records. */
export class AgentTables {
  constructor(private readonly database: ServerDatabase) {}

  /** The last event of the journal that has rows, and the version that `append` needs. */
  async position(sessionId: string): Promise<{ journalSeq: number; version: string | null }> {
    const [row] = await this.query<{ version: string | null; last: string | null }>(POSITION, [sessionId]);
    return { journalSeq: JSON.parse(row?.last ?? '{}').journal_seq ?? 0, version: row?.version ?? null };
  }

  /** Returns the next version, or nothing if someone else wrote first. */
  async append(
    version: string | null,
    { id, owner, folder, title }: SessionSummary,
    { startedAt, model, isInTurn, totals }: Narrator,
    rows: EventRow[],
  ): Promise<string | undefined> {
    const [written] = await this.query<{ version: string }>(APPEND, [
      ...[version, id, new Date(startedAt), userIdOf(owner), folder, storable(title), model],
      ...[
        isInTurn ? 'active' : 'completed',
        totals.cost,
        totals.steps,
        totals.inputTokens,
        totals.outputTokens,
      ],
      ...COLUMNS.map((name) => rows.map((row) => row[name] ?? null)),
    ]);
    return written?.version;
  }

  async erase(sessionId: string): Promise<void> {
    await this.query(ERASE, [sessionId]);
  }

  private query<Row extends object>(sql: string, values: unknown[]): Promise<Row[]> {
    return this.database.queryCreating<Row>(CREATE, sql, values);
  }
}
