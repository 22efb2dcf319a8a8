import { hash } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { StoredEvent } from '../runtime/events.js';
import {
  checkedSessionId,
  DamagedSessionError,
  isSessionId,
  type JournalStore,
  type SessionFilter,
  type SessionSummary,
} from '../runtime/store.js';
import { claimIn } from './json-claims.js';
import { makeFolder, PRIVATE_FILE, readIfThere, save } from './json-files.js';
import {
  decodeSummary,
  encodeEvent,
  matches,
  mustOutlastPowerCut,
  newerFormat,
  outOfSequence,
  storeFailure,
} from './shared.js';

const FORMAT_VERSION = 1;
const COARSEST_FILE_TIME_MS = 2000;
/** A line is one batch, so that a batch is there whole or not at all. */
const LINE_START = /^\{"seq": ?(\d+)/;

/** Where a journal's whole lines end. What follows is a write that was cut off, or is under way. */
interface End {
  bytes: number;
  lastSeq: number;
}

export async function openJsonStore(folder: string): Promise<JournalStore> {
  const explained = async <T>(action: () => T | Promise<T>): Promise<T> => {
    try {
      return await action();
    } catch (error) {
      throw storeFailure(error, folder, 'Check that its disk has room and that the folder is writable.');
    }
  };
  const sessions = join(folder, 'sessions');
  const claims = join(folder, 'claims');
  const path = (id: string, ...names: string[]): string => join(sessions, checkedSessionId(id), ...names);
  const blobFile = (id: string, key: string): string => path(id, 'blobs', `${hash('sha1', key)}.json`);
  /** Of the sessions that are claimed here, so that an append need not read the journal. */
  const ends = new Map<string, End | undefined>();

  await explained(() => {
    const format = join(folder, 'format.json');
    if (!existsSync(format)) save(format, JSON.stringify({ version: FORMAT_VERSION }));
    if (JSON.parse(readFileSync(format, 'utf8')).version > FORMAT_VERSION) throw newerFormat(folder);
    for (const made of [sessions, claims]) makeFolder(made);
  });

  function storedSummary(id: string): (SessionSummary & { lastSeq?: number }) | undefined {
    const bytes = readIfThere(path(id, 'summary.json'));
    return bytes && decodeSummary(id, bytes.toString());
  }

  function summary(id: string): SessionSummary | undefined {
    const found = storedSummary(id);
    if (!found) return undefined;
    const { lastSeq: _, ...rest } = found;
    return rest;
  }

  /** A summary's file is dated no earlier than the summary, even in a copy, so the oldest files need not be read. */
  function list(filter: SessionFilter): SessionSummary[] {
    const dated = readdirSync(sessions)
      .filter((id) => isSessionId(id) && id.startsWith(filter.idPrefix ?? ''))
      .map((id) => ({
        id,
        at: statSync(`${sessions}/${id}/summary.json`, { throwIfNoEntry: false })?.mtimeMs ?? 0,
      }))
      .sort((a, b) => b.at - a.at);
    const found: SessionSummary[] = [];
    // Once there are enough, only a session that is newer than the oldest of those can still count.
    let oldest = Number.POSITIVE_INFINITY;
    for (const { id, at } of dated) {
      if (found.length >= filter.limit && at + COARSEST_FILE_TIME_MS < oldest) break;
      const read = summary(id);
      if (read && matches(read, filter) && found.push(read) <= filter.limit)
        oldest = Math.min(oldest, read.updatedAt);
    }
    return found.sort((a, b) => b.updatedAt - a.updatedAt).slice(0, filter.limit);
  }

  function read(id: string, afterSeq: number): { events: StoredEvent[]; end: End } {
    const atLeast = storedSummary(id)?.lastSeq ?? 0;
    const content = readIfThere(path(id, 'events.jsonl')) ?? Buffer.alloc(0);
    const bytes = content.lastIndexOf('\n') + 1;
    const lines = content.toString('utf8', 0, bytes).split('\n').slice(0, -1);
    const from = lines.findLastIndex((line) => Number(LINE_START.exec(line)?.[1]) <= afterSeq + 1);
    const events: StoredEvent[] = [];
    let lastSeq = 0;
    for (const line of lines.slice(Math.max(from, 0))) {
      try {
        const batch = JSON.parse(line) as { seq: number; events: StoredEvent[] };
        lastSeq = batch.seq - 1;
        for (const event of batch.events) {
          if (++lastSeq > afterSeq) events.push(Object.assign(event, { sessionId: id, seq: lastSeq }));
        }
      } catch (error) {
        throw new DamagedSessionError(id, lastSeq + 1, error);
      }
    }
    // Going on from a journal that has lost its end could repeat an effect.
    if (lastSeq < atLeast) throw new DamagedSessionError(id, lastSeq + 1);
    return { events, end: { bytes, lastSeq } };
  }

  /** A process that took this one for dead may have written meanwhile, and its lines must not be cut off. */
  function endOf(id: string): End {
    const known = ends.get(id);
    const size = statSync(path(id, 'events.jsonl'), { throwIfNoEntry: false })?.size;
    return known && known.bytes === size ? known : read(id, Number.POSITIVE_INFINITY).end;
  }

  function append(id: string, events: readonly StoredEvent[], listed?: SessionSummary): void {
    if (!events[0]) return;
    const end = endOf(id);
    if (events[0].seq !== end.lastSeq + 1) throw outOfSequence(id, end.lastSeq);
    const line = Buffer.from(`{"seq":${events[0].seq},"events":[${events.map(encodeEvent)}]}\n`);
    const lastSeq = end.lastSeq + events.length;
    if (end.lastSeq === 0) makeFolder(path(id));
    const file = openSync(path(id, 'events.jsonl'), 'a', PRIVATE_FILE);
    try {
      if (fstatSync(file).size > end.bytes) ftruncateSync(file, end.bytes);
      writeFileSync(file, line);
      if (listed || events.some(mustOutlastPowerCut)) fdatasyncSync(file);
      if (listed) save(path(id, 'summary.json'), JSON.stringify({ ...listed, lastSeq }));
    } catch (error) {
      ftruncateSync(file, end.bytes);
      throw error;
    } finally {
      closeSync(file);
    }
    if (ends.has(id)) ends.set(id, { bytes: end.bytes + line.length, lastSeq });
    if (listed) backdate(path(id, 'summary.json'), listed.updatedAt);
  }

  async function whileClaimed(id: string, write: () => void): Promise<void> {
    const release = await claimIn(claims, checkedSessionId(id));
    try {
      write();
    } finally {
      release();
    }
  }

  return {
    append: (id, events, listed) =>
      explained(() =>
        ends.has(id) ? append(id, events, listed) : whileClaimed(id, () => append(id, events, listed)),
      ),
    read: (id, afterSeq) => explained(() => read(id, afterSeq).events),
    summary: (id) => explained(() => summary(id)),
    list: (filter) => explained(() => list(filter)),
    putBlob: (id, key, text) => explained(() => save(blobFile(id, key), JSON.stringify({ key, text }))),
    getBlob: (id, key) => explained(() => readBlob(blobFile(id, key))?.text),
    blobKeys: (id) =>
      explained(() =>
        (existsSync(path(id, 'blobs')) ? readdirSync(path(id, 'blobs')) : [])
          .filter((name) => name.endsWith('.json'))
          .flatMap((name) => readBlob(path(id, 'blobs', name))?.key ?? []),
      ),
    async claim(id) {
      const release = await explained(() => claimIn(claims, checkedSessionId(id)));
      ends.set(id, undefined);
      return () => {
        ends.delete(id);
        return explained(release);
      };
    },
    delete: (id) =>
      explained(() =>
        whileClaimed(id, () => {
          // The summary goes last, so that a delete that was cut short can be given again.
          for (const name of ['blobs', 'events.jsonl', ''])
            rmSync(path(id, name), { recursive: true, force: true });
        }),
      ),
    close: async () => {},
  };
}

/** It speeds up `list` after an import, whose sessions keep their times. */
function backdate(file: string, at: number): void {
  try {
    utimesSync(file, new Date(), new Date(at));
  } catch {
    // Some mounted folders refuse it, and an append that is stored must not pass for one that failed.
  }
}

function readBlob(file: string): { key: string; text: string } | undefined {
  const bytes = readIfThere(file);
  return bytes && JSON.parse(bytes.toString());
}
