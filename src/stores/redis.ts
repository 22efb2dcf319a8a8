import { Redis } from 'ioredis';
import { InputError, messageOf } from '../runtime/errors.js';
import {
  type JournalStore,
  SessionBusyError,
  type SessionFilter,
  type SessionSummary,
} from '../runtime/store.js';
import { Leases, millisecondsOf } from './leases.js';
import type { RedisOptions, RemoteOptions } from './options.js';
import { BUSY, DONE, SCRIPTS, type ScriptName, SESSION_KEYS } from './redis-scripts.js';
import {
  decodeEvent,
  decodeSummary,
  encodeEvent,
  matches,
  newerFormat,
  outOfSequence,
  storeFailure,
} from './shared.js';

export const DEFAULT_PREFIX = 'armature';
const FORMAT_VERSION = 1;
const PAGE = 2000;
/** Together they see a command through a restart of the server that takes a few seconds. */
const RETRIES = 10;
const RETRY_AFTER_MS = 300;

type Client = Redis & Record<ScriptName, (args: (string | number)[]) => Promise<number>>;

export async function openRedisStore(url: string, options: RedisOptions): Promise<JournalStore> {
  const { prefix = DEFAULT_PREFIX } = options;
  const { lease } = millisecondsOf(options);
  const { redis, place, explained } = await connect(url, options);
  const key = (...parts: string[]): string => [prefix, ...parts].join(':');

  try {
    await explained(async () => {
      const version = await redis.get(key('version'));
      if (Number(version) > FORMAT_VERSION) throw newerFormat(`The session store ${place}`);
      if (version === null && !options.asFound) await redis.setnx(key('version'), FORMAT_VERSION);
    });
  } catch (error) {
    redis.disconnect();
    throw error;
  }

  const run = (script: ScriptName, id: string, args: (string | number)[], owner = ''): Promise<number> => {
    const indexes = [key('summaries'), key('recent'), key('owned', owner)];
    return explained(() =>
      redis[script]([...SESSION_KEYS.map((name) => key(name, id)), ...indexes, ...args]),
    );
  };
  const leases = new Leases(
    {
      take: async (id, token) => (await run('take', id, [token, lease])) === DONE,
      renew: async (id, token) => (await run('renew', id, [token, lease])) === DONE,
      give: (id, token) => run('give', id, [token]),
    },
    lease,
  );

  async function summariesOf(ids: string[]): Promise<SessionSummary[]> {
    const texts = ids.length === 0 ? [] : await explained(() => redis.hmget(key('summaries'), ...ids));
    return ids.flatMap((id, index) => (texts[index] ? decodeSummary(id, texts[index]) : []));
  }

  async function list(filter: SessionFilter): Promise<SessionSummary[]> {
    const { owner, idPrefix = '', limit } = filter;
    const index = owner === undefined ? key('recent') : key('owned', owner);
    // By id, since a session that is updated meanwhile shifts the others into the next page.
    const found = new Map<string, SessionSummary>();
    for (let start = 0, size = Math.min(limit, PAGE); found.size < limit; start += size, size = PAGE) {
      const ids = await explained(() => redis.zrevrange(index, start, start + size - 1));
      for (const summary of await summariesOf(ids.filter((id) => id.startsWith(idPrefix)))) {
        if (matches(summary, filter)) found.set(summary.id, summary);
      }
      if (ids.length < size) break;
    }
    return [...found.values()].slice(0, limit);
  }

  return {
    async append(id, events, summary) {
      if (!events[0]) return;
      const listed = summary ? [JSON.stringify(summary), summary.updatedAt] : ['', ''];
      const args = [leases.tokenOf(id) ?? '', events[0].seq, id, ...listed, ...events.map(encodeEvent)];
      const answer = await run('appendEvents', id, args, summary?.owner);
      if (answer !== DONE) throw answer === BUSY ? new SessionBusyError(id) : outOfSequence(id, answer);
      await leases.confirm(id);
    },
    async read(id, afterSeq) {
      const texts = await explained(() => redis.lrange(key('events', id), afterSeq, -1));
      return texts.map((text, index) => decodeEvent(id, afterSeq + index + 1, text));
    },
    summary: async (id) => (await summariesOf([id]))[0],
    list,
    async putBlob(id, name, text) {
      if ((await run('putBlob', id, [leases.tokenOf(id) ?? '', name, text])) === BUSY)
        throw new SessionBusyError(id);
    },
    getBlob: async (id, name) => (await explained(() => redis.hget(key('blobs', id), name))) ?? undefined,
    blobKeys: (id) => explained(() => redis.hkeys(key('blobs', id))),
    claim: (id, onLost) => leases.claim(id, onLost),
    async delete(id) {
      const [summary] = await summariesOf([id]);
      if ((await run('erase', id, ['', id], summary?.owner)) === BUSY) throw new SessionBusyError(id);
    },
    warnings: async () => (await risksOf(redis)).map((risk) => `${place} ${risk}`),
    async close() {
      await leases.close();
      redis.disconnect();
    },
  };
}

export interface Connection {
  redis: Client;
  /** The address without its password. */
  place: string;
  explained<T>(action: () => Promise<T>): Promise<T>;
}

export async function connect(url: string, options: RemoteOptions): Promise<Connection> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new InputError(
      "The session store's address must look like redis://HOST:PORT, or start with rediss://.",
    );
  }
  const { protocol, host } = new URL(url);
  const place = `${protocol}//${host}`;
  const { timeout } = millisecondsOf(options);
  const redis = new Redis(url, {
    lazyConnect: true,
    scripts: SCRIPTS,
    connectTimeout: timeout,
    commandTimeout: timeout,
    socketTimeout: timeout,
    disconnectTimeout: 0,
    maxRetriesPerRequest: RETRIES,
    retryStrategy: () => RETRY_AFTER_MS,
  }) as Client;

  // A command only learns that it was given up; the cause comes as an event.
  let trouble: string | undefined;
  redis.on('error', (error: NodeJS.ErrnoException) => {
    trouble = error.message || error.code;
  });
  redis.on('ready', () => {
    trouble = undefined;
  });
  const explained = <T>(action: () => Promise<T>): Promise<T> =>
    action().catch((error) => {
      const remedy = 'Check that Redis is running and has memory to spare, and that store.url is right.';
      throw storeFailure(error, place, remedy, trouble ?? messageOf(error));
    });
  await explained(() => redis.connect()).catch((error) => {
    redis.disconnect();
    throw error;
  });
  return { redis, place, explained };
}

async function risksOf(redis: Redis): Promise<string[]> {
  // Hosted servers often forbid CONFIG, and some INFO too.
  const [info, config] = await Promise.all([
    redis.info().catch(() => ''),
    redis.config('GET', 'appendfsync').catch(() => []),
  ]);
  const risks: string[] = [];
  if (/^aof_enabled:0/m.test(info) || /everysec|no/.test(JSON.stringify(config))) {
    risks.push(
      'can lose its latest writes in a crash, so an approval could be forgotten or a call repeated. Set "appendonly yes" and "appendfsync always".',
    );
  }
  if (/^maxmemory_policy:allkeys/m.test(info) && !/^maxmemory:0/m.test(info)) {
    risks.push('drops sessions when its memory is full. Set "maxmemory-policy noeviction".');
  }
  return risks;
}
