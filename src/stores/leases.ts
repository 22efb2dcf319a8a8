import { randomUUID } from 'node:crypto';
import { SessionBusyError } from '../runtime/store.js';
import type { RemoteOptions } from './options.js';

export function millisecondsOf({
  lease = 10,
  timeout = 10,
}: RemoteOptions): Record<'lease' | 'timeout', number> {
  return { lease: Math.ceil(lease * 1000), timeout: Math.ceil(timeout * 1000) };
}

/** The server remembers the token of the latest holder, and refuses the writes of any other. */
export interface LeaseServer {
  /** False while another's lease runs. */
  take(sessionId: string, token: string): Promise<boolean>;
  /** False once another has taken over. A lease that merely ran out is renewed. */
  renew(sessionId: string, token: string): Promise<boolean>;
  give(sessionId: string, token: string): Promise<unknown>;
}

interface Lease {
  token: string;
  /** When the latest request that the server granted was sent. */
  grantedAt: number;
  timer?: NodeJS.Timeout;
}

const RENEWALS_PER_LEASE = 3;

/** The claims of one store on a server: renewed while the process lives, and free soon after. */
export class Leases {
  private readonly held = new Map<string, Lease>();

  constructor(
    private readonly server: LeaseServer,
    private readonly milliseconds: number,
  ) {}

  tokenOf(sessionId: string): string | undefined {
    return this.held.get(sessionId)?.token;
  }

  async claim(sessionId: string, onLost?: () => void): Promise<() => Promise<void>> {
    if (this.held.has(sessionId)) throw new SessionBusyError(sessionId, 'this process');
    const lease: Lease = { token: randomUUID(), grantedAt: Date.now() };
    if (!(await this.server.take(sessionId, lease.token))) throw new SessionBusyError(sessionId);
    this.held.set(sessionId, lease);
    lease.timer = setInterval(async () => {
      // While the server is out of reach no write succeeds either, so there is nothing to stop.
      const kept = await this.renew(sessionId, lease).catch(() => true);
      if (kept || this.held.get(sessionId) !== lease) return;
      clearInterval(lease.timer);
      onLost?.();
    }, this.milliseconds / RENEWALS_PER_LEASE).unref();
    return () => this.release(sessionId, lease);
  }

  /**
   * Call it after a write: the process may have stalled while the answer was on its way, and an effect may follow.
   * It asks the server only if much of the lease has gone by, on the wall clock, which also runs while a machine sleeps.
   */
  async confirm(sessionId: string): Promise<void> {
    const lease = this.held.get(sessionId);
    if (!lease || Date.now() - lease.grantedAt < this.milliseconds / 2) return;
    if (!(await this.renew(sessionId, lease))) throw new SessionBusyError(sessionId);
  }

  async close(): Promise<void> {
    await Promise.all([...this.held].map(([sessionId, lease]) => this.release(sessionId, lease)));
  }

  private async renew(sessionId: string, lease: Lease): Promise<boolean> {
    const sentAt = Date.now();
    const kept = await this.server.renew(sessionId, lease.token);
    if (kept) lease.grantedAt = sentAt;
    return kept;
  }

  private async release(sessionId: string, lease: Lease): Promise<void> {
    if (this.held.get(sessionId) !== lease) return;
    clearInterval(lease.timer);
    this.held.delete(sessionId);
    // A lease that cannot be given back runs out by itself.
    await Promise.allSettled([this.server.give(sessionId, lease.token)]);
  }
}
