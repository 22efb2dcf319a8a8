// The library exports these types, so they name nothing of ioredis or the AWS SDK, which its users need not have.

export interface RemoteOptions {
  /** Opening it writes nothing: a missing table is an error, and is not created. */
  asFound?: boolean;
  /** Seconds for which a process that has died or stalled keeps its sessions. */
  lease?: number | undefined;
  /** Seconds to wait for the server's answer. */
  timeout?: number | undefined;
}

export interface RedisOptions extends RemoteOptions {
  /** Starts every key. */
  prefix?: string | undefined;
}

interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** What is left out comes from the AWS SDK's usual variables and files. */
export interface DynamoOptions extends RemoteOptions {
  table: string;
  region?: string | undefined;
  endpoint?: string | undefined;
  credentials?: Keys | (() => Promise<Keys>) | undefined;
}
