import type Database from 'better-sqlite3';
import { closestRows, signsOf } from './signs.js';
import { LIST } from './store.js';

/** How many of the entries that are nearest by their signs are then compared in full. */
const SHORTLIST = 1000;
const COSINE = '1 - vec_distance_cosine(vec_int8(vector), vec_int8(?))';

export interface VectorModel {
  id: string;
  dimensions: number;
}

interface SignTable {
  version: string;
  ids: number[];
  signs: Int32Array;
}

/** Each embedding, kept as a byte a dimension to compare and as a bit a dimension to scan. */
export class Vectors {
  private table: SignTable | undefined;
  /** The file's `version` when no vector was last missing. */
  private completeAt: string | undefined;

  constructor(private readonly db: Database.Database) {}

  get model(): VectorModel | undefined {
    return this.db.prepare<[], VectorModel>('SELECT id, dimensions FROM model').get();
  }

  /** Drops the vectors of any other model, and returns that model. */
  adopt(model: VectorModel): VectorModel | undefined {
    const { db } = this;
    const isAdopted = (): boolean =>
      this.model?.id === model.id && this.model.dimensions === model.dimensions;
    if (isAdopted()) return undefined;
    return db
      .transaction(() => {
        const former = this.model;
        if (isAdopted()) return undefined;
        db.exec('DELETE FROM vectors');
        db.prepare('REPLACE INTO model VALUES (1, @id, @dimensions)').run(model);
        return former;
      })
      .immediate();
  }

  /** The entries that have none yet. It is asked after every message, and reads them all only after a change. */
  missing(): number[] {
    const { version } = this;
    if (version === this.completeAt) return [];
    const select = 'SELECT id FROM entries WHERE id NOT IN (SELECT id FROM vectors) ORDER BY id';
    const ids = this.db.prepare<[], number>(select).pluck().all();
    if (ids.length === 0) this.completeAt = version;
    return ids;
  }

  /** Skips an entry that was forgotten meanwhile, and all if another process has changed the model. */
  put(model: string, vectors: readonly (readonly [id: number, vector: ArrayLike<number>])[]): void {
    const insert = this.db.prepare(
      `REPLACE INTO vectors SELECT entries.id, scope, ?, ? FROM entries, model
       WHERE entries.id = ? AND model.id = ? AND dimensions = ?`,
    );
    this.db
      .transaction(() => {
        for (const [id, vector] of vectors)
          insert.run(signsOf(vector), bytesOf(vector), id, model, vector.length);
      })
      .immediate();
  }

  /** The most similar first. */
  nearest(query: ArrayLike<number>, scopes: readonly string[], limit: number): number[] {
    const { ids, signs } = this.signsIn(scopes);
    const shortlist = closestRows(signs, signsOf(query), Math.max(SHORTLIST, limit)).map((row) => ids[row]);
    return this.db
      .prepare<unknown[], number>(
        `SELECT id FROM vectors WHERE id IN ${LIST} ORDER BY ${COSINE} DESC LIMIT ?`,
      )
      .pluck()
      .all(JSON.stringify(shortlist), bytesOf(query), limit);
  }

  similarities(query: ArrayLike<number>, ids: readonly number[]): Map<number, number> {
    const select = `SELECT id, coalesce(${COSINE}, 0) FROM vectors WHERE id IN ${LIST}`;
    return new Map(
      this.db.prepare<unknown[], [number, number]>(select).raw().all(bytesOf(query), JSON.stringify(ids)),
    );
  }

  /** Changes whenever this process or another writes to the file. */
  private get version(): string {
    return String(
      this.db.prepare('SELECT data_version, total_changes() FROM pragma_data_version').raw().get(),
    );
  }

  /** Held in memory until the file changes: SQLite takes several times longer to step through rows than we to scan them. */
  private signsIn(scopes: readonly string[]): SignTable {
    const version = JSON.stringify([this.version, scopes]);
    if (this.table?.version === version) return this.table;
    const [ids, signs] = this.db
      .prepare(
        `SELECT json_group_array(id), CAST(group_concat(signs, '') AS BLOB)
         FROM vectors INDEXED BY vectors_by_sign WHERE scope IN ${LIST}`,
      )
      .raw()
      .get(JSON.stringify(scopes)) as [string, Buffer | null];
    this.table = { version, ids: JSON.parse(ids), signs: new Int32Array(new Uint8Array(signs ?? []).buffer) };
    return this.table;
  }
}

/** The cosine ignores length, so each vector is stretched to use the whole range. */
function bytesOf(vector: ArrayLike<number>): Buffer {
  let largest = 0;
  for (let at = 0; at < vector.length; at++) largest = Math.max(largest, Math.abs(vector[at] ?? 0));
  const bytes = Buffer.alloc(vector.length);
  for (let at = 0; at < vector.length; at++) bytes[at] = Math.round(((vector[at] ?? 0) / largest) * 127);
  return bytes;
}
