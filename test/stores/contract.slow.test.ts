import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findSession, SessionBusyError } from '../../src/runtime/store.js';
import { note, openStore, STORE_TYPES, summaryOf, withStoreServers } from '../support/stores.js';

const settingsFor = withStoreServers();
const FIVE_MB = 'a🙂\n"é'.repeat(600_000);

describe.each(STORE_TYPES)('the %s store', (type) => {
  /** The same store, as two processes have it. */
  function twice() {
    const settings = settingsFor(type);
    return [openStore(settings), openStore(settings)];
  }

  it('reads back any batches, from any point', async () => {
    const [store, other] = twice();
    const batches = fc.array(fc.array(fc.string({ unit: 'binary' }), { minLength: 1, maxLength: 4 }), {
      maxLength: 4,
    });
    let sessions = 0;
    await fc.assert(
      fc.asyncProperty(batches, fc.nat(8), async (texts, afterSeq) => {
        const id = `s${sessions++}`;
        let seq = 0;
        const events = texts.map((batch) => batch.map((text) => note(id, ++seq, text)));
        for (const batch of events) await store.append(id, batch);
        expect(await other.read(id, afterSeq)).toEqual(events.flat().slice(afterSeq));
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  it('keeps an event and a blob of 5 MB', async () => {
    const [store, other] = twice();
    await store.append('s', [note('s', 1), note('s', 2, FIVE_MB), note('s', 3)]);
    await store.putBlob('s', 'big', FIVE_MB);
    expect((await other.read('s', 1)).map(({ text }) => text === FIVE_MB)).toEqual([true, false]);
    expect((await other.getBlob('s', 'big')) === FIVE_MB).toBe(true);
  });

  it('stores nothing of a batch whose numbers are taken, or leave a gap', async () => {
    const [store, other] = twice();
    await store.append('s', [note('s', 1), note('s', 2)], summaryOf('s'));
    for (const first of [1, 2, 4]) {
      const batch = [note('s', first, 'late'), note('s', first + 1, 'late')];
      await expect(other.append('s', batch, summaryOf('s', { title: 'late' }))).rejects.toThrow(
        SessionBusyError,
      );
    }
    expect(await store.read('s', 0)).toEqual([note('s', 1), note('s', 2)]);
    expect(await store.summary('s')).toEqual(summaryOf('s'));
  });

  it('lets one of two writers have a sequence number', async () => {
    const stores = twice();
    const batchOf = (writer) => [note('s', 1, `by ${writer}`), note('s', 2, `by ${writer}`)];
    const results = await Promise.allSettled(
      stores.map((store, writer) => store.append('s', batchOf(writer))),
    );
    const winners = results.flatMap(({ status }, writer) => (status === 'fulfilled' ? [writer] : []));
    expect(winners).toHaveLength(1);
    expect(await stores[0].read('s', 0)).toEqual(batchOf(winners[0]));
  });

  it('keeps blobs by session and by any key, and replaces them', async () => {
    const [store] = twice();
    const keys = ['c1/prepared', '../up', 'Ü 🙂'.repeat(50)];
    for (const key of keys) await store.putBlob('s', key, 'first');
    await store.putBlob('s', '../up', '');
    expect(await Promise.all(keys.map((key) => store.getBlob('s', key)))).toEqual(['first', '', 'first']);
    expect((await store.blobKeys('s')).sort()).toEqual(keys.toSorted());
    expect(await store.getBlob('s2', keys[0])).toBeUndefined();
    expect(await store.blobKeys('s2')).toEqual([]);
  });

  it('lists newest first, by folder, owner, kind or the start of an id', async () => {
    const [store] = twice();
    const all = [
      summaryOf('ab', { updatedAt: 4, folder: '/y', owner: 'ann' }),
      summaryOf('cd', { updatedAt: 3, isConversation: false, owner: 'bo' }),
      summaryOf('ef', { updatedAt: 2, isConversation: false, status: 'waiting' }),
      summaryOf('abc', { updatedAt: 1, owner: 'ann' }),
    ];
    for (const summary of all) await store.append(summary.id, [note(summary.id, 1)], summary);
    const ids = async (filter) => (await store.list({ limit: 9, ...filter })).map(({ id }) => id).join();
    expect(await store.list({ limit: 9 })).toEqual(all);
    expect(await ids({ folder: '/x', limit: 2 })).toBe('cd,ef');
    expect(await ids({ owner: 'ann' })).toBe('ab,abc');
    expect(await ids({ owner: '' })).toBe('');
    expect(await ids({ resumable: true })).toBe('ab,ef,abc');
    expect(await ids({ status: 'waiting', limit: 1 })).toBe('ef');
    expect(await ids({ idPrefix: 'ab' })).toBe('ab,abc');
    expect(await ids({ idPrefix: '%' })).toBe('');
    await store.append('abc', [note('abc', 2)], { ...all[3], updatedAt: 5 });
    expect(await ids({})).toBe('abc,ab,cd,ef');

    expect((await findSession(store, 'ab')).id).toBe('ab');
    expect((await findSession(store, 'c')).id).toBe('cd');
    await expect(findSession(store, 'a')).rejects.toThrow('More than one');
    await expect(findSession(store, '../ab')).rejects.toThrow('no session');
  });

  it('finds the oldest of more sessions than one page holds', async () => {
    const [store] = twice();
    // DynamoDB's pages are counted in bytes, and Redis's in sessions.
    const [count, titleLength] = type === 'redis' ? [2100, 1] : [120, 10_000];
    await Promise.all(
      Array.from({ length: count }, (_, n) => {
        const fields = { updatedAt: n, folder: `/${n}`, title: 'x'.repeat(titleLength) };
        return store.append(`s${n}`, [note(`s${n}`, 1)], summaryOf(`s${n}`, fields));
      }),
    );
    expect(await store.list({ folder: '/0', limit: 5 })).toMatchObject([{ id: 's0' }]);
    const times = (await store.list({ limit: 9999 })).map(({ updatedAt }) => updatedAt);
    expect(times).toEqual(Array.from({ length: count }, (_, n) => count - 1 - n));
  });

  it('gives a session to one claimant at a time', async () => {
    const [store, other] = twice();
    const claims = await Promise.allSettled([store, other, store, other].map((each) => each.claim('s')));
    const granted = claims.filter(({ status }) => status === 'fulfilled');
    expect(granted).toHaveLength(1);
    expect(claims.filter(({ reason }) => reason instanceof SessionBusyError)).toHaveLength(3);
    await (await other.claim('another'))();
    for (const each of [store, other]) await each.putBlob('s', 'note', 'needs no claim');
    await granted[0].value();
    for (const [index, each] of [other, store, other].entries()) {
      const release = await each.claim('s');
      await each.append('s', [note('s', index + 1)]);
      await release();
    }
    expect(await store.read('s', 0)).toHaveLength(3);
  });

  it('deletes one session whole, unless it is at work', async () => {
    const [store, other] = twice();
    for (const id of ['s', 's2']) {
      await store.append(id, [note(id, 1)], summaryOf(id, { owner: 'ann' }));
      await store.putBlob(id, 'key', id);
    }
    const release = await store.claim('s');
    await expect(other.delete('s')).rejects.toThrow(SessionBusyError);
    await release();
    await other.delete('s');
    expect([await store.read('s', 0), await store.blobKeys('s'), await store.summary('s')]).toEqual([
      [],
      [],
      undefined,
    ]);
    for (const owner of [undefined, 'ann'])
      expect(await store.list({ owner, limit: 9 })).toMatchObject([{ id: 's2' }]);
    expect(await store.getBlob('s2', 'key')).toBe('s2');
    await expect(store.append('s', [note('s', 2)])).rejects.toThrow('no longer in the store');
  });
});
