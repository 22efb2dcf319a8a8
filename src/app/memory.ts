import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { armatureHome } from '../config/paths.js';
import type { Collection, Question } from '../memory/collection.js';
import type { MemoryContext } from '../memory/embedding/embedder.js';
import { type Entry, EVERYWHERE, type NewEntry } from '../memory/entry.js';
import { type IndexListener, sharedListener } from '../memory/listener.js';
import type { Hit } from '../memory/search.js';
import type { Saved } from '../memory/store.js';
import { InputError, messageOf } from '../runtime/errors.js';
import type { JournalEvent } from '../runtime/events.js';
import type { LongTermMemory, RecallSubject } from '../runtime/memory.js';
import { secretsIn } from '../runtime/secrets.js';
import type { Runtime } from '../runtime/turn.js';

const EXTRACTOR = 'extractor';

/** The user's memories, for sessions and for the commands. Nothing is opened or loaded until there is one. */
export class Memory implements LongTermMemory {
  /** Set in a process that lasts long enough to gain from loading a model. */
  private staysWarm = false;
  /** One message at a time, so that a correction finds what it corrects. */
  private learning: Promise<unknown> = Promise.resolve();
  private readonly closing = new AbortController();

  constructor(
    private readonly context: () => MemoryContext,
    private readonly runtime: () => Runtime,
    /** Called when a memory is erased, for whatever else may hold its text. */
    private readonly onErased: () => Promise<void>,
  ) {}

  listen(listener: Partial<IndexListener>): void {
    Object.assign(this.listener, listener);
  }

  /** Gets search by meaning ready in the background, now and whenever memories are added. */
  keepWarm(folder: string): void {
    this.staysWarm = true;
    if (!this.context().settings.memory.enabled) return;
    this.holding(folder)
      .then((collection) => collection && this.indexIfWorthwhile(collection))
      .catch((error) => this.listener.onNotice(messageOf(error)));
  }

  /** Waits until every memory can be found by its meaning, or that has failed. */
  async index(folder: string): Promise<void> {
    await (await this.holding(folder))?.index();
  }

  async add(entries: readonly NewEntry[], folder: string): Promise<Saved[]> {
    const { mask } = secretsIn(this.runtime(), folder);
    const collection = await this.open();
    const saved = collection.store.add(entries.map((entry) => ({ ...entry, text: mask(entry.text) })));
    if (this.staysWarm) void collection.index();
    return saved;
  }

  async search(query: string, folder: string, question: Omit<Question, 'scopes'>): Promise<Hit[]> {
    const text = this.runtime().redact(query, folder);
    return (await this.existing())?.search(text, { ...question, scopes: [EVERYWHERE, folder] }) ?? [];
  }

  /** Newest first. With no folder, those of every project. */
  async list(folder: string | undefined, limit?: number): Promise<Entry[]> {
    return (await this.existing())?.store.list(folder ? [EVERYWHERE, folder] : undefined, limit) ?? [];
  }

  async describe(folder: string): Promise<{ count: number; searchedBy: string } | undefined> {
    const collection = await this.existing();
    return (
      collection && { count: collection.store.count([EVERYWHERE, folder]), searchedBy: collection.status }
    );
  }

  /** Takes ids as they were typed. If one is unknown, none is forgotten. */
  async forget(ids: readonly string[]): Promise<Entry[]> {
    const store = (await this.existing())?.store;
    const numberOf = (id: string): number => Number(/^#?(\d+),?$/.exec(id)?.[1]);
    const found = store?.get(ids.map(numberOf)) ?? [];
    const known = new Set(found.map(({ id }) => id));
    const unknown = ids.filter((id) => !known.has(numberOf(id)));
    if (unknown.length > 0) {
      throw new InputError(
        `There is no memory ${unknown.join(', ')}. Give the numbers that list or search shows.`,
      );
    }
    await this.onErased();
    store?.erase([...known]);
    return found;
  }

  async recall(message: string, folder: string, subject: RecallSubject): Promise<string[]> {
    const { enabled, recall_limit: limit } = this.context().settings.memory;
    try {
      const collection = enabled && (await this.holding(folder));
      if (!collection) return [];
      const recalled = await (await import('../memory/recall.js')).recall(collection, message, {
        folder,
        limit,
        subject,
      });
      void this.indexIfWorthwhile(collection);
      return recalled.map((text) => this.runtime().redact(text, folder));
    } catch (error) {
      this.listener.onNotice(`No memories were recalled. ${messageOf(error)}`);
      return [];
    }
  }

  learn(words: string, folder: string, signal: AbortSignal): Promise<JournalEvent[]> {
    const { enabled, extract } = this.context().settings.memory;
    if (!enabled || !extract) return Promise.resolve([]);
    const learnt = this.learning.then(() =>
      this.extract(words, folder, AbortSignal.any([signal, this.closing.signal])),
    );
    this.learning = learnt;
    return learnt;
  }

  close(): void {
    this.closing.abort();
  }

  private async extract(words: string, folder: string, signal: AbortSignal): Promise<JournalEvent[]> {
    const { modelFor, auxiliary, redact } = this.runtime();
    const events: JournalEvent[] = [];
    try {
      const { extract, mayHoldFact } = await import('../memory/extract.js');
      if (!mayHoldFact(words)) return [];
      const model = await modelFor(EXTRACTOR);
      // It would hold up the next message, and what it picks out is too often wrong to keep.
      if (model.small) return [];
      const changes = await extract(words, {
        model: auxiliary?.(model) ?? model,
        folder,
        signal,
        collection: () => this.open(),
        redact: (text) => redact(text, folder),
        onSpend: (spend) => events.push({ type: 'model_consulted', agent: EXTRACTOR, ...spend }),
      });
      if (changes.replaced.length > 0) await this.onErased();
      if (changes.saved.length === 0) return events;
      events.push({ type: 'memories_saved', ...changes });
      void this.indexIfWorthwhile(await this.open());
    } catch (error) {
      const reason = signal.aborted
        ? 'The extractor did not answer in time.'
        : redact(messageOf(error), folder);
      events.push({ type: 'warning', text: `Nothing was remembered from that message. ${reason}` });
    }
    return events;
  }

  private async indexIfWorthwhile(collection: Collection): Promise<void> {
    if (this.staysWarm || !collection.needsLoading) await collection.index();
  }

  private get listener(): IndexListener {
    return sharedListener(this.context().services);
  }

  private get file(): string {
    return join(armatureHome(this.context().env), 'memory.db');
  }

  private async existing(): Promise<Collection | undefined> {
    return existsSync(this.file) ? this.open() : undefined;
  }

  /** Nothing, unless some memory applies in the folder. */
  private async holding(folder: string): Promise<Collection | undefined> {
    const collection = await this.existing();
    return collection?.store.isEmpty([EVERYWHERE, folder]) ? undefined : collection;
  }

  private async open(): Promise<Collection> {
    const { sharedCollection } = await import('../memory/shared.js');
    this.closing.signal.throwIfAborted();
    return sharedCollection(this.context(), this.file);
  }
}
