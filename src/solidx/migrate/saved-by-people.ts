import type pg from 'pg';
import { parseJson } from '../metadata/json.js';
import { isRecord } from '../metadata/types.js';

/** Each old name's new one. */
type Names = Map<unknown, string>;
type Rename = (value: unknown, names: Names) => unknown;

const SAVED: [table: string, column: string, ofModel: string, rename: Rename][] = [
  [
    'ss_user_view_metadata',
    'layout',
    'view_metadata_id IN (SELECT id FROM ss_view_metadata WHERE model_id = $1)',
    inLayout,
  ],
  ['ss_saved_fitlers', 'filter_query_json', 'model_id = $1', inFilter],
];

/** Renames fields in the layouts and filters that people saved for themselves, which no file holds. */
export async function renameInSaved(client: pg.Client, modelId: number, names: Names): Promise<void> {
  for (const [table, column, ofModel, rename] of SAVED) {
    const { rows } = await client.query(
      `SELECT id, ${column}::text AS text FROM ${table} WHERE ${ofModel} AND ${column}::text ~ ANY($2)`,
      [modelId, [...names.keys()]],
    );
    for (const { id, text } of rows) {
      const renamed = inJson(text, (value) => rename(value, names));
      await client.query(`UPDATE ${table} SET ${column} = $1 WHERE id = $2`, [renamed, id]);
    }
  }
}

/** Core stores some of these as JSON inside a JSON string. */
function inJson(text: string, edit: (value: unknown) => unknown): string {
  const value = parseJson(text);
  if (value === undefined) return text;
  return JSON.stringify(typeof value === 'string' ? inJson(value, edit) : edit(value));
}

function inLayout(node: unknown, names: Names): unknown {
  if (!isRecord(node)) return node;
  if (node.type === 'field' && isRecord(node.attrs))
    node.attrs.name = names.get(node.attrs.name) ?? node.attrs.name;
  if (Array.isArray(node.children)) for (const child of node.children) inLayout(child, names);
  return node;
}

function inFilter(filter: unknown, names: Names): unknown {
  if (Array.isArray(filter)) return filter.map((part) => inFilter(part, names));
  if (!isRecord(filter)) return filter;
  return Object.fromEntries(
    Object.entries(filter).map(([key, value]) => [
      names.get(key) ?? key,
      /^\$(and|or)$/.test(key) ? inFilter(value, names) : value,
    ]),
  );
}
