import type pg from 'pg';

/** The columns of each table that exists. */
export type Tables = Map<string, string[]>;

export async function readTables(client: pg.Client): Promise<Tables> {
  const { rows } = await client.query<{ name: string; columns: string[] }>(
    `SELECT relname AS name, array_agg(attname::text) AS columns FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
     WHERE relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped AND relnamespace <> 'pg_catalog'::regnamespace AND pg_table_is_visible(c.oid) GROUP BY 1`,
  );
  return new Map(rows.map(({ name, columns }) => [name, columns]));
}

/** `name` is as SQL spells it, with any schema. */
export async function tableExists(client: pg.Client, name: string): Promise<boolean> {
  return (await client.query('SELECT to_regclass($1) IS NOT NULL AS found', [name])).rows[0].found;
}

export async function selectIds(client: pg.Client, from: string, values: unknown[]): Promise<number[]> {
  return (await client.query(`SELECT id FROM ${from}`, values)).rows.map(({ id }) => id);
}
