import type { RemoteOptions } from './leases.js';

// The library exports these types, so they name nothing of the AWS SDK, which its users need not have.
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
