import type { RemoteOptions } from './leases.js';

// The library exports this type, so its file names nothing of ioredis, which its users need not have.
export interface RedisOptions extends RemoteOptions {
  /** Starts every key. */
  prefix?: string | undefined;
}
