// Times a checkpoint on a real redis-server, and listing among many sessions.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { loadSources } from './support/sources.js';
import { median } from './support/statistics.js';

const CHECKPOINTS = 2000;
const SESSIONS = 10_000;
const MINUTE_MS = 60_000;
/** What SolidState publishes for a checkpoint on Redis. */
const PUBLISHED_MS = 1.2;

const row = (name, ours, peer, target) => ({ name, ours, peer, unit: 'ms', ratio: peer / ours, target });

export async function run() {
  const armature = await loadSources(['src/stores/index', 'test/support/redis']);
  // In memory where that can be, since filling the stores would wait minutes for a disk that listing never touches.
  const folder = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'armature-bench-'));
  const [inMemory, durable] = await Promise.all([
    armature.startRedis(['--appendonly', 'no']),
    armature.startRedis(),
  ]);
  try {
    const fast = await checkpoint(armature, inMemory.url);
    const synced = await checkpoint(armature, durable.url);
    return [
      row("Redis checkpoint, beside SolidState's published figure", fast.ours, PUBLISHED_MS, 1),
      row('Redis checkpoint, beside a bare PING', fast.ours, fast.ping, 0.4),
      row('Redis checkpoint synced to disk, beside a bare RPUSH', synced.ours, synced.push, 0.6),
      await listing('SQLite', armature.sqliteStore(join(folder, 'sessions.db'))),
      await listing('Redis', armature.redisStore(inMemory.url)),
      await listing('JSON files', armature.jsonStore(join(folder, 'sessions'))),
    ];
  } finally {
    await Promise.all([inMemory.stop(), durable.stop()]);
    rmSync(folder, { recursive: true });
  }
}

/** Medians of an event of 1 kB under a lease, and of the bare commands, taken in turns. */
async function checkpoint({ redisStore }, url) {
  const store = redisStore(url);
  const bare = new Redis(url);
  const text = 'x'.repeat(1000);
  const times = { ours: [], ping: [], push: [] };
  await store.claim('s');
  for (let seq = 1; seq <= CHECKPOINTS; seq++) {
    times.ours.push(
      await timed(() => store.append('s', [{ type: 'warning', text, sessionId: 's', seq, at: seq }])),
    );
    times.ping.push(await timed(() => bare.ping()));
    times.push.push(await timed(() => bare.rpush('bare', text)));
  }
  bare.disconnect();
  await store.close();
  return { ours: median(times.ours), ping: median(times.ping), push: median(times.push) };
}

async function listing(name, store) {
  const newest = async () => {
    const times = [];
    for (let round = 0; round < 9; round++) times.push(await timed(() => store.list({ limit: 30 })));
    return median(times);
  };
  let amongFew;
  for (let count = 1; count <= SESSIONS; count++) {
    const id = `s${count}`;
    const summary = { id, title: `Session ${count}`, folder: '/app', isConversation: true, status: 'done' };
    const event = { type: 'warning', text: '', sessionId: id, seq: 1, at: count };
    await store.append(id, [event], { ...summary, updatedAt: count * MINUTE_MS });
    if (count === 100) amongFew = await newest();
  }
  const amongMany = await newest();
  await store.close();
  return row(`${name}: the newest 30 of 10,000 sessions, beside those of 100`, amongMany, amongFew);
}

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}
