import { randomUUID } from 'node:crypto';
import { groupBy, range } from 'lodash-es';
import type { StoredEvent } from '../runtime/events.js';
import {
  DamagedSessionError,
  type JournalStore,
  SessionBusyError,
  type SessionFilter,
  type SessionSummary,
} from '../runtime/store.js';
import { type Item, inGroups, Table } from './dynamo-table.js';
import { Leases, millisecondsOf } from './leases.js';
import type { DynamoOptions } from './options.js';
import { decodeEvent, decodeSummary, encodeEvent, matches, outOfSequence } from './shared.js';

// An item holds 400 kB, so every text is written in parts under a new name, and counts once a small item names it.
// A session's partition holds:
//   head                the last batch, the summary and the lease
//   batch#SEQ#ID#PART   events up to SEQ, a line each, with the name of the batch before
//   key#KEY             the name of a blob's text
//   text#ID#PART        that text
const PART_BYTES = 380_000;
const SEQ_DIGITS = 10;
const PART_DIGITS = 5;
/** Sorts after every key. */
const LAST = '\u{10FFFF}';
const NO_BATCH = 'none';

interface Head {
  lastSeq: number;
  lastBatch: string;
  /** Counts the claims. */
  fence: number;
}

export async function openDynamoStore(options: DynamoOptions): Promise<JournalStore> {
  return new DynamoStore(await Table.open(options), millisecondsOf(options).lease);
}

class DynamoStore implements JournalStore {
  private readonly leases: Leases;
  /** Of the sessions that are claimed here, which nobody else can move. */
  private readonly heads = new Map<string, Head>();

  constructor(
    private readonly table: Table,
    lease: number,
  ) {
    const update = (id: string, change: string, token: string, values = {}): Promise<Item | undefined> =>
      table.update(partition(id), 'head', change, 'holder = :token', { token, ...values });
    this.leases = new Leases(
      {
        take: async (id, token) => {
          const now = Date.now();
          const before = await table.update(
            partition(id),
            'head',
            'SET holder = :token, heldUntil = :end ADD fence :one',
            'attribute_not_exists(holder) OR heldUntil < :now OR holder = :token',
            { token, now, end: now + lease, one: 1 },
          );
          if (before) this.heads.set(id, { ...headOf(before), fence: headOf(before).fence + 1 });
          return before !== undefined;
        },
        renew: async (id, token) =>
          (await update(id, 'SET heldUntil = :end', token, { end: Date.now() + lease })) !== undefined,
        give: (id, token) => {
          this.heads.delete(id);
          return update(id, 'REMOVE holder, heldUntil', token);
        },
      },
      lease,
    );
  }

  async append(id: string, events: readonly StoredEvent[], summary?: SessionSummary): Promise<void> {
    if (!events[0]) return;
    const head = await this.head(id);
    if (events[0].seq !== head.lastSeq + 1) throw outOfSequence(id, head.lastSeq);
    const lastSeq = head.lastSeq + events.length;
    const lastBatch = `${batchesAt(lastSeq)}#${randomUUID()}`;
    await this.writeParts(id, lastBatch, events.map(encodeEvent).join('\n'), {
      follows: { S: head.lastBatch },
    });

    const listing = summary && {
      summary: JSON.stringify(summary),
      updatedAt: summary.updatedAt,
      listed: 'all',
      ...(summary.owner !== undefined && { owned: ownerKey(summary.owner) }),
    };
    const values = { lastSeq, lastBatch, ...listing };
    const token = this.leases.tokenOf(id);
    const mayWrite = token ? 'holder = :token' : '(attribute_not_exists(holder) OR heldUntil < :now)';
    const unmoved = head.lastSeq === 0 ? 'attribute_not_exists(lastBatch) OR ' : '';
    // The SDK sends a request again when its answer is lost, so the head may name this batch already.
    const moved = await this.table.update(
      partition(id),
      'head',
      `SET ${Object.keys(values).map((name) => `${name} = :${name}`)}`,
      `${mayWrite} AND (${unmoved}lastBatch IN (:before, :lastBatch))`,
      { ...values, before: head.lastBatch, ...(token ? { token } : { now: Date.now() }) },
    );
    if (!moved) throw await this.refused(id, lastBatch, events[0].seq);
    Object.assign(head, { lastSeq, lastBatch });
    await this.leases.confirm(id);
  }

  async read(id: string, afterSeq: number): Promise<StoredEvent[]> {
    const head = await this.storedHead(id);
    if (head.lastSeq <= afterSeq) return [];
    const items = await this.table.between(partition(id), batchesAt(afterSeq + 1), head.lastBatch + LAST);
    const batches = groupBy(items, ({ sk }) => sk?.S?.slice(0, -PART_DIGITS - 1));
    // Going back from the head passes over what a writer left that died or lost a race.
    const events: StoredEvent[] = [];
    for (let seq = head.lastSeq, name = head.lastBatch; seq > afterSeq; ) {
      const parts = batches[name] ?? [];
      const lines = joinParts(parts)?.split('\n');
      if (!lines) throw new DamagedSessionError(id, seq);
      for (const line of lines.reverse()) if (seq > afterSeq) events.push(decodeEvent(id, seq--, line));
      name = parts[0]?.follows?.S ?? NO_BATCH;
    }
    return events.reverse();
  }

  async summary(id: string): Promise<SessionSummary | undefined> {
    const text = (await this.table.get(partition(id), 'head'))?.summary?.S;
    return text === undefined ? undefined : decodeSummary(id, text);
  }

  async list(filter: SessionFilter): Promise<SessionSummary[]> {
    const { owner, limit, idPrefix, folder, status, resumable } = filter;
    const [IndexName, key] = owner === undefined ? ['listed', 'all'] : ['owned', ownerKey(owner)];
    const more = {
      IndexName,
      ScanIndexForward: false,
      Limit: idPrefix || folder || status || resumable ? undefined : limit,
    };
    const found: SessionSummary[] = [];
    for await (const item of this.table.query(`${IndexName} = :key`, { key }, more)) {
      const summary = decodeSummary(item.pk?.S?.slice(partition('').length) ?? '', item.summary?.S ?? '');
      if (matches(summary, filter) && found.push(summary) >= limit) break;
    }
    return found;
  }

  async putBlob(id: string, key: string, text: string): Promise<void> {
    const { fence } = await this.head(id);
    const name = `text#${randomUUID()}`;
    await this.writeParts(id, name, text);
    const before = await this.leases
      .confirm(id)
      .then(() =>
        this.table.update(
          partition(id),
          `key#${key}`,
          'SET textName = :name, fence = :fence',
          'attribute_not_exists(fence) OR fence <= :fence',
          { name, fence },
        ),
      )
      .catch((error) => {
        if (!(error instanceof SessionBusyError)) throw error;
      });
    if (!before) {
      await this.removeAll(id, name);
      throw new SessionBusyError(id);
    }
    const replaced = before.textName?.S;
    if (replaced && replaced !== name) await this.removeAll(id, replaced);
  }

  async getBlob(id: string, key: string): Promise<string | undefined> {
    const name = (await this.table.get(partition(id), `key#${key}`))?.textName?.S;
    return name && joinParts(await this.table.between(partition(id), name, name + LAST));
  }

  async blobKeys(id: string): Promise<string[]> {
    return (await this.keysFrom(id, 'key#')).map((key) => key.slice('key#'.length));
  }

  claim(id: string, onLost?: () => void): Promise<() => Promise<void>> {
    return this.leases.claim(id, onLost);
  }

  /** The head goes last, so that a delete that was cut short can be given again. */
  async delete(id: string): Promise<void> {
    const release = await this.claim(id);
    try {
      for (const kind of ['key#', 'text#', 'batch#', 'head']) await this.removeAll(id, kind);
    } finally {
      await release();
    }
  }

  async close(): Promise<void> {
    await this.leases.close();
    this.table.close();
  }

  private async head(id: string): Promise<Head> {
    return this.heads.get(id) ?? this.storedHead(id);
  }

  private async storedHead(id: string): Promise<Head> {
    return headOf(await this.table.get(partition(id), 'head'));
  }

  /** The batch is removed only where it surely does not count: an earlier attempt to move the head may have succeeded. */
  private async refused(id: string, batch: string, firstSeq: number): Promise<Error> {
    const { lastSeq } = await this.storedHead(id);
    if (lastSeq < firstSeq) await this.removeAll(id, batch);
    return firstSeq > 1 ? outOfSequence(id, lastSeq) : new SessionBusyError(id);
  }

  private async writeParts(id: string, name: string, text: string, attributes: Item = {}): Promise<void> {
    const bytes = Buffer.from(text);
    const count = Math.ceil(bytes.length / PART_BYTES) || 1;
    await inGroups(range(count), (part) =>
      this.table.put(partition(id), `${name}#${String(part).padStart(PART_DIGITS, '0')}`, {
        ...attributes,
        parts: { N: String(count) },
        ...(text && { body: { B: bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES) } }),
      }),
    );
  }

  private async keysFrom(id: string, prefix: string): Promise<string[]> {
    return (await this.table.between(partition(id), prefix, prefix + LAST, 'sk')).flatMap(
      ({ sk }) => sk?.S ?? [],
    );
  }

  private async removeAll(id: string, prefix: string): Promise<void> {
    await this.table.remove(partition(id), await this.keysFrom(id, prefix));
  }
}

function partition(id: string): string {
  return `session#${id}`;
}

function ownerKey(owner: string): string {
  return `owner#${owner}`;
}

function batchesAt(lastSeq: number): string {
  return `batch#${String(lastSeq).padStart(SEQ_DIGITS, '0')}`;
}

function headOf({ lastSeq, lastBatch, fence }: Item = {}): Head {
  return {
    lastSeq: Number(lastSeq?.N ?? 0),
    lastBatch: lastBatch?.S ?? NO_BATCH,
    fence: Number(fence?.N ?? 0),
  };
}

/** Nothing, if a part is missing. */
function joinParts(parts: Item[]): string | undefined {
  if (Number(parts[0]?.parts?.N) !== parts.length) return undefined;
  return Buffer.concat(parts.flatMap(({ body }) => body?.B ?? [])).toString();
}
