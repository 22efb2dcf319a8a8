import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { StoreSettings } from '../config/sections/store.js';
import { InputError } from '../runtime/errors.js';
import type { JournalStore } from '../runtime/store.js';
import type { DynamoOptions, RedisOptions } from './options.js';

export type { DynamoOptions, RedisOptions };

export function sqliteStore(file: string): JournalStore {
  if (file === ':memory:')
    throw new InputError('Runs are kept in a file. For a test, name one in a temporary folder.');
  return onFirstUse(async () => (await import('./sqlite.js')).openSqliteStore(resolve(file)));
}

export function jsonStore(folder: string): JournalStore {
  return onFirstUse(async () => (await import('./json.js')).openJsonStore(resolve(folder)));
}

export function redisStore(url: string, options: RedisOptions = {}): JournalStore {
  return onFirstUse(async () => (await import('./redis.js')).openRedisStore(url, options));
}

export function dynamoStore(options: DynamoOptions): JournalStore {
  return onFirstUse(async () => (await import('./dynamo.js')).openDynamoStore(options));
}

export function redisUrlOf({ url = 'redis://127.0.0.1:6379' }: StoreSettings): string {
  return url;
}

/** `env` has what `.env` files set too, which the AWS SDK would not see. */
export function storeFor(
  settings: StoreSettings & Pick<RedisOptions, 'asFound'>,
  home: string,
  env: NodeJS.ProcessEnv = process.env,
): JournalStore {
  const { type, table = 'armature', region = env.AWS_REGION } = settings;
  switch (type) {
    case 'sqlite':
      return sqliteStore(storePath(settings, home));
    case 'json':
      return jsonStore(storePath(settings, home));
    case 'redis':
      return redisStore(redisUrlOf(settings), settings);
    case 'dynamodb':
      return dynamoStore({ ...settings, table, region, credentials: awsKeysIn(env) });
  }
}

/** The file or folder of a store that is kept on this machine. */
export function storePath({ type, path }: StoreSettings, home: string): string {
  return resolve(
    home,
    path?.replace(/^~(?=\/)/, homedir()) ?? (type === 'json' ? 'sessions' : 'sessions.db'),
  );
}

function awsKeysIn(env: NodeJS.ProcessEnv): DynamoOptions['credentials'] {
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  if (!accessKeyId || !secretAccessKey) return undefined;
  return { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) };
}

/** A store that failed to open is tried again at the next use. */
function onFirstUse(open: () => Promise<JournalStore>): JournalStore {
  let opening: Promise<JournalStore> | undefined;
  let opened: JournalStore | undefined;
  const using = <T>(action: (store: JournalStore) => Promise<T>): Promise<T> => {
    if (opened) return action(opened);
    opening ??= open().then(
      (store) => (opened = store),
      (error) => {
        opening = undefined;
        throw error;
      },
    );
    return opening.then(action);
  };
  return {
    append: (...args) => using((store) => store.append(...args)),
    read: (...args) => using((store) => store.read(...args)),
    summary: (...args) => using((store) => store.summary(...args)),
    list: (...args) => using((store) => store.list(...args)),
    putBlob: (...args) => using((store) => store.putBlob(...args)),
    getBlob: (...args) => using((store) => store.getBlob(...args)),
    blobKeys: (...args) => using((store) => store.blobKeys(...args)),
    claim: (...args) => using((store) => store.claim(...args)),
    delete: (...args) => using((store) => store.delete(...args)),
    warnings: () => using(async (store) => store.warnings?.() ?? []),
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}
