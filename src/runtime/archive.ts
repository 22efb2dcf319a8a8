import * as z from 'zod';
import { type Contents, datedNow, readContents, replay, type StoredBlob, writeContents } from './copy.js';
import { InputError } from './errors.js';
import { JOURNAL_VERSION, type JournalEvent } from './events.js';
import type { DatedEvent } from './journal.js';
import { DEEPEST_JSON, nestsTooDeep } from './json-depth.js';
import { isSessionId, type JournalStore } from './store.js';

const FORMAT = 'armature-session';
const ARCHIVE_VERSION = 1;
/** Of one session, whose events are held together. Its long outputs are stored one by one. */
const MOST_LINES = 1_000_000;
const MOST_EVENT_CHARACTERS = 200_000_000;

// An export is JSON lines: this header, the events, the blobs, and then the next session.
const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.int(),
  id: z.string().refine(isSessionId),
  events: z.int().positive(),
  blobs: z.int().nonnegative(),
});
const startSchema = z.looseObject({
  type: z.literal('session_started'),
  at: z.number(),
  version: z.int(),
  folder: z.string(),
});
const eventSchema = z.looseObject({ type: z.string(), at: z.number() });
const blobSchema = z.object({ key: z.string(), text: z.string() });

export interface Imported {
  id: string;
  /** A session that the store has already is left as it is. */
  status: 'imported' | 'present';
  /** Its last turn has not ended. */
  isOpen: boolean;
}

/** The lines of an export, each with its line end. Several exports joined together are one too. */
export async function exportSession(store: JournalStore, id: string): Promise<string[]> {
  const { events, blobs } = await readContents(store, id);
  replay(id, events);
  const header = { format: FORMAT, version: ARCHIVE_VERSION, id, events: events.length, blobs: blobs.length };
  return [header, ...events, ...blobs.map(([key, text]) => ({ key, text }))].map(
    (line) => `${JSON.stringify(line)}\n`,
  );
}

/** Stores each session of an export under its own id, and yields it. */
export async function* importSessions(
  store: JournalStore,
  lines: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<Imported> {
  const reader = new LineReader(lines);
  if (await reader.isAtEnd()) throw new InputError('The export is empty.');
  while (!(await reader.isAtEnd())) {
    const { id, ...contents } = await readSession(reader);
    let disarmed: ReturnType<typeof withoutConsent>;
    try {
      disarmed = withoutConsent(id, contents.events);
    } catch (error) {
      throw new InputError(
        `The events of session ${id} in the export do not fit together. Export it again.`,
        { cause: error },
      );
    }
    const isNew = await writeContents(store, id, { ...contents, events: disarmed.events });
    for await (const _ of contents.blobs); // Those of a session that was left alone.
    yield { id, status: isNew ? 'imported' : 'present', isOpen: disarmed.isOpen };
  }
}

async function readSession(
  reader: LineReader,
): Promise<Contents<AsyncIterable<StoredBlob>> & { id: string }> {
  const refuseNewer = (version: number, ours: number): void => {
    if (version > ours)
      throw new InputError('The export was written by a newer Armature. Upgrade to import it.');
  };
  const header = await reader.next(headerSchema, 'the start of a session');
  refuseNewer(header.version, ARCHIVE_VERSION);
  const refuseOver = (size: number, most: number, what: string): void => {
    if (size <= most) return;
    throw new InputError(
      `Session ${header.id} has over ${most.toLocaleString('en')} ${what}. Export a fork of its first turns.`,
    );
  };
  refuseOver(header.events + header.blobs, MOST_LINES, 'events and outputs');
  const before = reader.characters;
  const start = await reader.next(startSchema, "a session's first event");
  refuseNewer(start.version, JOURNAL_VERSION);
  const events: unknown[] = [start];
  while (events.length < header.events) {
    events.push(await reader.next(eventSchema, 'an event'));
    refuseOver(reader.characters - before, MOST_EVENT_CHARACTERS, 'characters of events');
  }
  return { id: header.id, events: events as DatedEvent[], blobs: readBlobs(reader, header.blobs) };
}

async function* readBlobs(reader: LineReader, count: number): AsyncGenerator<StoredBlob> {
  for (let read = 0; read < count; read++) {
    const { key, text } = await reader.next(blobSchema, 'a stored output');
    yield [key, text];
  }
}

/**
 * A file can say anything, and the original may still act. So nothing in it allows a call here:
 * rules for the session are dropped, and each open request is previewed again and asks again, as after an edit.
 */
function withoutConsent(id: string, stored: DatedEvent[]): { events: DatedEvent[]; isOpen: boolean } {
  const lastTurn = stored.findLastIndex(({ type }) => type === 'turn_started');
  const isOpen = lastTurn > stored.findLastIndex(({ type }) => type === 'turn_finished');
  const events = stored.map((event, index): DatedEvent => {
    if (event.type === 'approval_answered' && event.answer.decision === 'allow') {
      return { ...event, answer: { decision: 'allow' } };
    }
    const isOpenCommand = isOpen && index >= lastTurn && 'call' in event;
    return isOpenCommand && event.call ? { ...event, call: { ...event.call, consented: false } } : event;
  });
  const { turn } = replay(id, events);
  if (!turn) return { events, isOpen };
  const askAgain = [...turn.openCalls.values()].flatMap(
    ({ approval, answer, call, editedArgs }): JournalEvent[] => {
      if (!approval || answer?.decision === 'reject') return [];
      const edit = { decision: 'edit', args: editedArgs ?? call.args } as const;
      return [
        { type: 'approval_answered', approvalId: approval.id, callId: call.id, answer: edit, by: 'import' },
      ];
    },
  );
  const text =
    'This session was imported before its last request ended. Check that the original has not carried it out.';
  return { events: [...events, ...datedNow([...askAgain, { type: 'warning', text }])], isOpen };
}

class LineReader {
  /** In the lines that `next` has given. */
  characters = 0;
  private readonly lines: AsyncIterator<string> | Iterator<string>;
  private waiting = '';
  private number = 0;

  constructor(lines: AsyncIterable<string> | Iterable<string>) {
    this.lines = Symbol.asyncIterator in lines ? lines[Symbol.asyncIterator]() : lines[Symbol.iterator]();
  }

  async isAtEnd(): Promise<boolean> {
    while (this.waiting === '') {
      const { done, value } = await this.lines.next();
      if (done) return true;
      this.number++;
      this.waiting = value.trim();
    }
    return false;
  }

  async next<T>(schema: z.ZodType<T>, what: string): Promise<T> {
    if (await this.isAtEnd())
      throw new InputError('The export ends in the middle of a session. Export it again.');
    const line = this.waiting;
    this.waiting = '';
    this.characters += line.length;
    if (nestsTooDeep(line)) {
      throw new InputError(
        `Line ${this.number} nests more than ${DEEPEST_JSON} levels deep. Export it again.`,
      );
    }
    try {
      // As it was written, since parsing would reorder its keys.
      const value = JSON.parse(line);
      schema.parse(value);
      return value;
    } catch {
      throw new InputError(
        `Line ${this.number} is not ${what}. Give a whole file that "armature sessions export" wrote.`,
      );
    }
  }
}
