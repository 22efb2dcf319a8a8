import type pg from 'pg';
import { quoted } from './sql.js';
import { selectIds, tableExists } from './tables.js';

const RETIRED = 'armature_retired.metadata';

interface ForeignKey {
  child: string;
  column: string;
  parent: string;
}

/**
 * Deletes rows of core's tables with all that depends on them, keeping a copy. Uploads, counters and people's saved
 * filters hang on those rows, and come back with them after an undo or on another branch.
 */
export class RetiredRows {
  private keys: ForeignKey[] | undefined;

  constructor(private readonly client: pg.Client) {}

  async retire(owner: string, table: string, ids: number[]): Promise<void> {
    if (ids.length === 0) return;
    this.keys ??= await this.prepare();
    // The only link that leads from a row's owner back to it.
    if (table === 'ss_field_metadata' || table === 'ss_model_metadata') {
      const column = table === 'ss_field_metadata' ? 'user_key_field_id' : 'id';
      await this.client.query(
        `UPDATE ss_model_metadata SET user_key_field_id = NULL WHERE ${column} = ANY($1)`,
        [ids],
      );
    }
    await this.remove(owner, table, 'id', ids);
  }

  /** Puts back the rows of each owner that is wanted again, parents first. One that no longer fits stays aside. */
  async restore(isWanted: (owner: string) => boolean): Promise<void> {
    const { client } = this;
    if (!(await tableExists(client, RETIRED))) return;
    const { rows } = await client.query(`SELECT DISTINCT owner FROM ${RETIRED}`);
    const owners = rows.map(({ owner }) => owner).filter(isWanted);
    if (owners.length === 0) return;
    await client.query("SELECT set_config('armature.owners', $1::text[]::text, true)", [owners]);
    await client.query(`DO $$ DECLARE kept record; BEGIN
      FOR kept IN SELECT * FROM ${RETIRED} WHERE owner = ANY(current_setting('armature.owners')::text[]) ORDER BY id DESC LOOP BEGIN
        EXECUTE format('INSERT INTO %1$I SELECT * FROM jsonb_populate_record(NULL::%1$I, $1)', kept.source) USING kept.content;
        DELETE FROM ${RETIRED} WHERE id = kept.id;
      EXCEPTION WHEN integrity_constraint_violation THEN NULL; END; END LOOP; END $$`);
  }

  private async remove(owner: string, table: string, column: string, values: number[]): Promise<void> {
    const where = `${quoted(table)} t WHERE ${quoted(column)} = ANY($1)`;
    const children = this.keys?.filter(({ parent }) => parent === table) ?? [];
    if (children.length > 0) {
      const ids = await selectIds(this.client, where, [values]);
      if (ids.length === 0) return;
      for (const key of children) await this.remove(owner, key.child, key.column, ids);
    }
    await this.client.query(
      `WITH gone AS (DELETE FROM ${where} RETURNING to_jsonb(t) AS content) INSERT INTO ${RETIRED} (owner, source, content) SELECT $2, $3, content FROM gone`,
      [values, owner, table],
    );
  }

  private async prepare(): Promise<ForeignKey[]> {
    await this.client.query(`CREATE SCHEMA IF NOT EXISTS armature_retired; CREATE TABLE IF NOT EXISTS ${RETIRED}
      (id serial PRIMARY KEY, retired_at timestamptz NOT NULL DEFAULT now(), owner text NOT NULL, source text NOT NULL, content jsonb NOT NULL)`);
    const { rows } = await this.client.query<ForeignKey>(
      `SELECT c.relname AS child, a.attname AS column, p.relname AS parent FROM pg_constraint k
       JOIN pg_class c ON c.oid = k.conrelid JOIN pg_class p ON p.oid = k.confrelid JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.conkey[1]
       WHERE k.contype = 'f' AND c.relname LIKE 'ss\\_%' AND c.relname <> 'ss_user' AND pg_table_is_visible(c.oid)`,
    );
    return rows;
  }
}
