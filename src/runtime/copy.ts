import { closingEvents } from './closing.js';
import { InputError } from './errors.js';
import type { JournalEvent, Outcome } from './events.js';
import { type DatedEvent, Journal } from './journal.js';
import type { SessionOptions } from './session.js';
import { applyEvent, emptyState, type SessionState } from './state.js';
import {
  checkedSessionId,
  DamagedSessionError,
  type JournalStore,
  LOCAL_BLOB,
  newSessionId,
} from './store.js';
import { counted } from './text.js';

/** All that a store holds of one session. */
export interface Contents<Blobs = StoredBlob[]> {
  events: DatedEvent[];
  blobs: Blobs;
}

export type StoredBlob = [key: string, text: string];

export interface ForkOptions extends SessionOptions {
  /** How many turns to keep. All of them, unless given. */
  turns?: number | undefined;
}

const LEFT_TO_PARENT: Outcome = {
  status: 'cancelled',
  text: 'Forked before this request ended. The original session may still carry it out, so check before doing it again.',
};

/** A blob's key starts with the call or the turn that it belongs to, if there is one. */
const BLOB_OF = /^([ct])(\d+)\b/;

/** Makes a new session with the history of another, and gives its id. Only the original can finish a turn that is open. */
export async function forkSession(
  store: JournalStore,
  id: string,
  options: ForkOptions = {},
): Promise<string> {
  const { events: all, blobs } = await readContents(store, id);
  const starts = all.flatMap(({ type }, index) => (type === 'turn_started' ? [index] : []));
  const { turns = starts.length } = options;
  if (!Number.isInteger(turns) || turns < 1 || turns > starts.length) {
    const remedy = starts.length > 1 ? `Give a number from 1 to ${starts.length}` : 'Give 1';
    throw new InputError(
      `Session ${id} has ${counted(starts.length, 'turn')}. ${remedy}, or none to keep all.`,
    );
  }
  const kept = all
    .slice(0, starts[turns])
    .map((event) => (event.type === 'session_started' ? { ...event, forkedAfter: turns } : event));
  const { turn, counts } = replay(id, kept);
  const later = turns < starts.length ? ' What later turns did to the project is still there.' : '';
  const added: JournalEvent[] = [
    ...(turn ? closingEvents(turn, LEFT_TO_PARENT) : []),
    { type: 'warning', text: `Forked from session ${id} after turn ${turns}.${later}` },
  ];
  // The fork numbers its own calls on from here, and must not find the blobs of the original's.
  const isKept = (key: string): boolean => {
    const [, kind, number = 0] = BLOB_OF.exec(key) ?? [];
    return Number(number) <= (kind === 'c' ? counts.calls : counts.turns);
  };
  const forkId = options.id ?? newSessionId();
  const contents = { events: [...kept, ...datedNow(added)], blobs: blobs.filter(([key]) => isKept(key)) };
  if (!(await writeContents(store, forkId, contents, options.owner))) {
    throw new InputError(`The session id ${forkId} is taken. Choose another.`);
  }
  return forkId;
}

/** It may be at work meanwhile: a blob is stored before the event that needs it. */
export async function readContents(store: JournalStore, id: string): Promise<Contents> {
  const stored = await store.read(checkedSessionId(id), 0);
  if (stored.length === 0) throw new InputError(`There is no session ${id}.`);
  const events = stored.map(({ sessionId: _, seq, ...event }, index) => {
    if (seq !== index + 1) throw new DamagedSessionError(id, index + 1);
    return event;
  });
  const blobs: StoredBlob[] = [];
  for (const key of await store.blobKeys(id)) {
    const text = key.startsWith(LOCAL_BLOB) ? undefined : await store.getBlob(id, key);
    if (text !== undefined) blobs.push([key, text]);
  }
  return { events, blobs };
}

/** Stores a session whole or not at all. False if the id is taken. */
export async function writeContents(
  store: JournalStore,
  id: string,
  { events, blobs }: Contents<Iterable<StoredBlob> | AsyncIterable<StoredBlob>>,
  owner?: string,
): Promise<boolean> {
  const release = await store.claim(checkedSessionId(id));
  let isFree = false;
  try {
    isFree = (await store.read(id, 0)).length === 0;
    if (isFree) {
      for await (const [key, text] of blobs)
        if (!key.startsWith(LOCAL_BLOB)) await store.putBlob(id, key, text);
      const owned = events.map((event) =>
        event.type === 'session_started' && owner !== undefined ? { ...event, owner } : event,
      );
      await new Journal(id, store, '').appendDated(owned);
    }
  } catch (error) {
    await Promise.allSettled([release().then(() => (isFree ? store.delete(id) : undefined))]);
    throw error;
  }
  await release();
  return isFree;
}

export function replay(id: string, events: readonly JournalEvent[]): SessionState {
  const state = emptyState('');
  for (const [index, event] of events.entries()) {
    try {
      applyEvent(state, event);
    } catch (error) {
      throw new DamagedSessionError(id, index + 1, error);
    }
  }
  return state;
}

export function datedNow(events: JournalEvent[]): DatedEvent[] {
  return events.map((event) => ({ ...event, at: Date.now() }));
}
