import { setTimeout as sleep } from 'node:timers/promises';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Session } from '../../src/runtime/session.js';
import { SessionBusyError } from '../../src/runtime/store.js';
import { freePort } from '../../src/solidx/platform/ports.js';
import { armatureIn } from '../support/cli.js';
import { startRedis } from '../support/redis.js';
import { gate, relayTo } from '../support/relay.js';
import { call, calls, harness, toolThat } from '../support/runtime.js';
import { note, openStore, storeEnv, summaryOf, withStoreServers } from '../support/stores.js';
import { tempFolder } from '../support/temp.js';

const settingsFor = withStoreServers();
const LEASE = { lease: 0.3 };
const soon = (attempt) => vi.waitFor(attempt, { timeout: 20_000 });

describe.each(['redis', 'dynamodb'])('the %s store', (type) => {
  async function behindRelay(more) {
    const settings = settingsFor(type, more);
    const relay = await relayTo(settings);
    return { relay, store: openStore(relay.settings), other: openStore(settings) };
  }

  it('renews a lease for as long as its holder lives', async () => {
    const { store, other } = await behindRelay({ lease: 1.5 });
    await store.claim('s');
    await sleep(1800);
    await expect(other.claim('s')).rejects.toThrow(SessionBusyError);
    await store.close();
    await other.claim('s');
  });

  it('lets a holder that stalled go on, if nobody took over', async () => {
    const { relay, store } = await behindRelay(LEASE);
    await store.claim('s');
    relay.requestsPass = sleep(500);
    await store.append('s', [note('s', 1)]);
    expect(await store.read('s', 0)).toHaveLength(1);
  });

  it('refuses every write of a holder that stalled, once another has taken over', async () => {
    const { relay, store, other } = await behindRelay(LEASE);
    const onLost = vi.fn();
    const release = await store.claim('s', onLost);
    relay.requestsPass = gate();
    const late = Promise.allSettled([
      store.append('s', [note('s', 1, 'late')]),
      store.putBlob('s', 'k', 'late'),
    ]);
    await soon(() => other.claim('s'));
    await other.putBlob('s', 'k', 'new');
    relay.requestsPass.open();

    expect((await late).map(({ reason }) => reason?.name)).toEqual(['SessionBusyError', 'SessionBusyError']);
    await soon(() => expect(onLost).toHaveBeenCalled());
    await release();
    await other.append('s', [note('s', 1)]);
    expect([await other.read('s', 0), await other.getBlob('s', 'k')]).toEqual([[note('s', 1)], 'new']);
  });

  it('starts no effect in a process that stalled after its start was stored', async () => {
    const { relay, store, other } = await behindRelay(LEASE);
    const effect = vi.fn(() => 'did it');
    const tools = [toolThat('effect', effect, { risk: 'write' })];
    const { runtime } = harness({ solo: [calls(call('effect')), 'Done'], tools, mode: 'yolo' });
    const stall = gate();
    const { append } = store;
    store.append = (id, events, summary) => {
      if (events.some(({ type }) => type === 'tool_started'))
        relay.stallAfter = { text: type === 'redis' ? 'tool_started' : ':lastBatch', until: stall };
      return append(id, events, summary);
    };
    const session = Session.create({ ...runtime, store }, tempFolder());
    const stalled = session.send('go').catch((error) => error);
    await soon(async () => expect((await other.read(session.id, 0)).at(-1)?.type).toBe('tool_started'));
    const heir = await Session.open({ ...runtime, store: other }, session.id);
    const { approvals } = await soon(() => heir.resume());
    stall.open();

    expect(await stalled).toBeInstanceOf(SessionBusyError);
    expect(approvals).toMatchObject([{ repeat: true }]);
    expect(effect).not.toHaveBeenCalled();
  });

  it('keeps what it had when a save is cut off midway', async () => {
    const { relay, store, other } = await behindRelay({ timeout: 1 });
    await other.append('s', [note('s', 1)]);
    await other.putBlob('s', 'k', 'old');
    await soon(() => store.read('s', 0));
    const big = 'x'.repeat(5_000_000);
    relay.bytesLeft = 2_500_000;
    const saves = [store.append('s', [note('s', 2), note('s', 3, big)]), store.putBlob('s', 'k', big)];
    for (const { reason } of await Promise.allSettled(saves))
      expect(reason.message).toContain('The session store');
    await other.append('s', [note('s', 2, 'next'), note('s', 3, 'next')]);
    expect((await other.read('s', 1)).map(({ text }) => text)).toEqual(['next', 'next']);
    expect(await other.getBlob('s', 'k')).toBe('old');
  });

  it('stores an event once when the answer to it is lost', async () => {
    const { relay, store, other } = await behindRelay();
    await store.claim('s');
    await store.append('s', [note('s', 1)]);
    relay.loseAnswerTo = type === 'redis' ? 'second' : ':lastBatch';
    await store.append('s', [note('s', 2, 'second')]);
    expect(relay.loseAnswerTo).toBeUndefined();
    expect(await other.read('s', 1)).toEqual([note('s', 2, 'second')]);
  });

  it('gives up on a server that does not answer, and works again when it does', async () => {
    const { relay, store } = await behindRelay({ timeout: 0.5 });
    relay.requestsPass = gate();
    await expect(store.read('s', 0)).rejects.toThrow(/session store .* failed: .*time/i);
    relay.requestsPass.open();
    expect(await soon(() => store.read('s', 0))).toEqual([]);
  });

  it('says that the server is down, without the password, and exits', async () => {
    const host = `127.0.0.1:${await freePort()}`;
    const address = type === 'redis' ? { url: `redis://ann:s3cret@${host}` } : { endpoint: `http://${host}` };
    const { run } = await armatureIn(tempFolder(), undefined, { env: storeEnv({ type, ...address }) });
    const { stderr, exitCode } = await run(['sessions', '-l', 'debug']);
    expect(stderr).toContain(`ECONNREFUSED ${host}`);
    expect(stderr).not.toContain('s3cret');
    expect(exitCode).toBe(1);
  });
});

describe('Redis', () => {
  async function own(settings) {
    const redis = await startRedis(settings);
    onTestFinished(redis.stop);
    return { redis, store: openStore({ type: 'redis', url: redis.url }) };
  }

  it('takes one round trip for an append', async () => {
    const relay = await relayTo(settingsFor('redis', { lease: 600 }));
    const store = openStore(relay.settings);
    await store.claim('s');
    relay.answers = 0;
    await store.append('s', [note('s', 1), note('s', 2)], summaryOf('s'));
    expect(relay.answers).toBe(1);
  });

  it('goes on through a restart of the server', async () => {
    const { redis, store } = await own();
    await store.claim('s');
    await store.append('s', [note('s', 1)]);
    await redis.restart();
    await soon(() => store.append('s', [note('s', 2)]));
    expect(await store.read('s', 0)).toHaveLength(2);
    expect(await store.warnings()).toEqual([]);
  });

  it('warns once a session of settings that could lose it', async () => {
    const { store } = await own(
      '--appendonly no --maxmemory 100mb --maxmemory-policy allkeys-lru'.split(' '),
    );
    const warnings = [];
    const hear = ({ type, text }) => type === 'warning' && warnings.push(text);
    const session = Session.create(
      { ...harness({ solo: () => 'Hello' }).runtime, store },
      tempFolder(),
      hear,
    );
    for (const text of ['one', 'two']) await session.send(text);
    expect(warnings).toEqual([
      expect.stringContaining('appendonly yes'),
      expect.stringContaining('noeviction'),
    ]);
  });

  it('stores nothing when it is full, and still reads and deletes', async () => {
    const { store } = await own(['--maxmemory', '3mb']);
    await store.append('s', [note('s', 1)]);
    await store.putBlob('s', 'k', 'x'.repeat(4_000_000)).catch(() => {});
    await expect(store.append('s', [note('s', 2), note('s', 3, 'x'.repeat(4_000_000))])).rejects.toThrow(
      /OOM.*memory to spare/,
    );
    expect(await store.read('s', 0)).toHaveLength(1);
    await store.delete('s');
  });

  it('names a wrong password without showing it', async () => {
    const { redis } = await own(['--requirepass', 'right']);
    const url = (password) => redis.url.replace('//', `//:${password}@`);
    const { message } = await openStore({ type: 'redis', url: url('s3cret') })
      .read('s', 0)
      .catch((error) => error);
    expect(message).toMatch(/^(?!.*s3cret).*WRONGPASS/);
    expect(await openStore({ type: 'redis', url: url('right') }).read('s', 0)).toEqual([]);
  });

  it('refuses the keys of a newer release', async () => {
    const settings = settingsFor('redis');
    const raw = new Redis(settings.url);
    await raw.set(`${settings.prefix}:version`, 99).finally(() => raw.disconnect());
    await expect(openStore(settings).read('s', 0)).rejects.toThrow('newer Armature');
  });
});

it('leaves no item of a deleted session in DynamoDB, and refuses the table of a newer release', async () => {
  const settings = settingsFor('dynamodb');
  const store = openStore(settings);
  await store.append('s', [note('s', 1)], summaryOf('s'));
  for (const text of ['first', 'second']) await store.putBlob('s', 'k', text);
  await store.delete('s');
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  const raw = new DynamoDB({ endpoint: settings.endpoint, region: 'us-east-1', credentials });
  const { Items } = await raw.scan({ TableName: settings.table });
  expect(Items).toMatchObject([{ pk: { S: 'store' } }]);
  await raw.putItem({ TableName: settings.table, Item: { ...Items[0], version: { N: '99' } } });
  await expect(openStore(settings).read('s', 0)).rejects.toThrow('newer Armature');
});
