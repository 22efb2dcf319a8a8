import type { ServerDatabase } from '../database.js';

/** A row that waits has this as its `error_message`, followed by the call's id. */
export const WAITS_AS = 'Waits for approval as ';

// For a database in which core has not made it.
const CREATE = `
  CREATE TABLE IF NOT EXISTS ss_mcp_audit_log (id serial PRIMARY KEY, created_at timestamp NOT NULL DEFAULT now(),
    updated_at timestamp NOT NULL DEFAULT now(), deleted_at timestamp, user_id integer, api_key_id integer,
    username varchar(128), transport varchar(32) NOT NULL, mcp_session_id varchar(64), client_addr varchar(64),
    method varchar(64) NOT NULL, request_id varchar(64), tool_name varchar(128), request_params text,
    status varchar(16) NOT NULL, response_result text, error_code integer, error_message text, duration_ms real)`;

// created_at has no zone, so the server converts it, as it does its own now().
const INSERT = `
  INSERT INTO ss_mcp_audit_log (created_at, user_id, api_key_id, username, transport, mcp_session_id, client_addr,
    method, request_id, tool_name, request_params, status, response_result, error_code, error_message, duration_ms)
  SELECT * FROM json_to_recordset($1) AS row(at timestamptz, "userId" int, "keyId" int, username text,
    transport text, "sessionId" text, address text, method text, "requestId" text, tool text, params text,
    status text, result text, "errorCode" int, "errorMessage" text, milliseconds real)`;

const WAITS = "method = 'tools/call' AND status = 'waiting'";
const WAITING = `SELECT DISTINCT error_message AS mark FROM ss_mcp_audit_log WHERE ${WAITS} AND starts_with(error_message, $1)`;
const SETTLE = `
  UPDATE ss_mcp_audit_log SET status = $2, response_result = $3, error_message = $4, updated_at = now()
  WHERE ${WAITS} AND error_message = $1`;

/** Core's `ss_mcp_audit_log`. */
export class AuditTable {
  constructor(private readonly database: ServerDatabase) {}

  /** Each row is JSON text. */
  async insert(rows: string[]): Promise<void> {
    await this.query(INSERT, [`[${rows.join()}]`]);
  }

  async waitingCalls(): Promise<string[]> {
    return (await this.query(WAITING, [WAITS_AS])).map(({ mark }) => String(mark).slice(WAITS_AS.length));
  }

  async settle(call: string, status: string, result?: string, errorMessage?: string): Promise<void> {
    await this.query(SETTLE, [WAITS_AS + call, status, result, errorMessage]);
  }

  private query(sql: string, values: unknown[]): Promise<Record<string, unknown>[]> {
    return this.database.queryCreating(CREATE, sql, values);
  }
}
