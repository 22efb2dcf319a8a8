import type { InboxEntry, ProjectSchema, SessionDetail, SessionInfo } from '../../server/protocol.js';

export const UNREACHABLE = 'The server cannot be reached. Check that armature serve is running.';
const TIMEOUT_MS = 30_000;

/** The server's own refusal, where any other error is a failure to reach it. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export class Api {
  constructor(
    readonly secret: string,
    readonly signOut: (reason: string) => void,
  ) {}

  sessions(limit: number, search = ''): Promise<SessionInfo[]> {
    return this.ask('GET', `sessions?${new URLSearchParams({ limit: String(limit), search })}`);
  }

  session(id: string, afterSeq: number): Promise<SessionDetail> {
    return this.ask('GET', `sessions/${id}?after_seq=${afterSeq}`);
  }

  deleteSession(id: string): Promise<unknown> {
    return this.ask('DELETE', `sessions/${id}`);
  }

  inbox({ brief = false } = {}): Promise<InboxEntry[]> {
    return this.ask('GET', `approvals?brief=${brief}`);
  }

  schema(subject: string): Promise<ProjectSchema> {
    return this.ask('GET', `schema?${new URLSearchParams({ subject })}`);
  }

  private async ask<Result>(method: string, path: string): Promise<Result> {
    const response = await fetch(`api/agent/${path}`, {
      method,
      headers: { authorization: `Bearer ${this.secret}` },
      cache: 'no-store',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(unreachable);
    // A proxy whose server is down answers with a page.
    const body = await response.json().catch(unreachable);
    if (response.ok) return body;
    if (response.status === 401 || response.status === 403) this.signOut(body.detail);
    throw new Refused(body.detail, response.status);
  }
}

function unreachable(cause: unknown): never {
  throw new Error(UNREACHABLE, { cause });
}
