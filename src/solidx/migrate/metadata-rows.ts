import type pg from 'pg';
import { type Catalog, loadCatalog, modelsOf } from '../metadata/catalog.js';
import { permissionPrefix } from '../metadata/permissions.js';
import { tableOf } from '../metadata/storage.js';
import { entries, type Model } from '../metadata/types.js';
import { usesPostgres } from '../platform/env.js';
import type { RunOptions } from '../platform/stage.js';
import { readRecord, writeRecord } from '../platform/state.js';
import type { Project } from '../project.js';
import { renamedEntry } from '../refactor/models.js';
import { withDatabase } from './connect.js';
import { fieldOwner, followFields } from './field-rows.js';
import { RetiredRows } from './retired-rows.js';
import { entriesBeforeChanges, revoke, type SeededEntries, seededEntries } from './seeded-entries.js';
import { readTables, selectIds } from './tables.js';

interface ModelRow {
  id: number;
  name: string;
  table: string;
  isChild: boolean;
}

/**
 * Brings core's tables in line with what was renamed or removed in the files, since seeding only adds and updates.
 * A renamed model is known by its table and a renamed field by its column, so this also follows a pull or an undo.
 */
export async function followRemovals(project: Project, record: string, options: RunOptions): Promise<void> {
  const catalog = loadCatalog(project);
  // Whatever is in a file that cannot be read would look removed.
  if (!usesPostgres(project) || catalog.modules.some((module) => module.unreadable)) return;
  const now = seededEntries(catalog.modules);
  await withDatabase(project, options, async (client) => {
    const columns = (await readTables(client)).get('ss_field_metadata');
    if (!columns) return;
    await client.query('BEGIN');
    const retired = new RetiredRows(client);
    const before = readRecord<SeededEntries>(project, record) ?? entriesBeforeChanges(project.root);
    const models = catalog.modules.flatMap(modelsOf);
    const renames = await followModels(client, retired, catalog, before.modules);
    const prefixes = new Map(
      [...renames].map(([from, to]) => [permissionPrefix(from), permissionPrefix(to)]),
    );
    const renamed = (name: string): string =>
      renamedEntry(name, renames).replace(/^\w+\./, (prefix) => prefixes.get(prefix) ?? prefix);
    const wanted = new Set([
      ...models.flatMap((model) => [
        modelOwner(tableOf(model), model.singularName),
        ...entries(model.fields).map(({ name }) => fieldOwner(model, name)),
      ]),
      ...Object.entries({ ...now.names, modules: now.modules }).flatMap(([section, names]) =>
        names.map((name) => `${section} ${name}`),
      ),
    ]);
    await followFields(client, retired, models, columns);
    await revoke(client, retired, { before, now, renamed });
    await retired.restore((owner) => wanted.has(owner));
    await client.query('COMMIT');
  });
  writeRecord(project, record, now);
}

function modelOwner(table: string, name: string): string {
  return `model ${table} ${name}`;
}

/** Gives the renames that it found. */
async function followModels(
  client: pg.Client,
  retired: RetiredRows,
  catalog: Catalog,
  earlierModules: string[],
): Promise<Map<string, string>> {
  const modules = catalog.modules.map(({ name }) => name);
  const { rows } = await client.query<ModelRow>(
    `SELECT m.id, singular_name AS name, table_name AS table, is_child AS "isChild" FROM ss_model_metadata m
     JOIN ss_module_metadata o ON o.id = m.module_id WHERE o.name = ANY($1)`,
    [[...modules, ...earlierModules]],
  );
  const models = catalog.modules.flatMap(modelsOf);
  const byName = new Map(models.map((model) => [model.singularName, model]));
  const byTable = new Map(models.filter((model) => !model.isChild).map((model) => [tableOf(model), model]));
  const tables = new Set(rows.map((row) => row.table));
  const pairs = rows.map((row) => {
    const namesake = byName.get(row.name);
    const heir = row.isChild ? undefined : byTable.get(row.table);
    // Another row may be the namesake's own, under the name that it had before.
    const isClaimed = namesake && !namesake.isChild && tables.has(tableOf(namesake));
    const isSame = namesake && tableOf(namesake) === row.table;
    return { row, model: isSame ? namesake : (heir ?? (isClaimed ? undefined : namesake)) };
  });
  for (const { row } of pairs.filter(({ model }) => !model)) {
    const owner = modelOwner(row.table, row.name);
    const prefix = permissionPrefix(row.name);
    const permissions = await selectIds(client, 'ss_permission_metadata WHERE starts_with(name, $1)', [
      prefix,
    ]);
    await retired.retire(owner, 'ss_permission_metadata', permissions);
    await retired.retire(owner, 'ss_model_metadata', [row.id]);
  }
  const renames = new Map<string, string>();
  const taken = new Set(pairs.flatMap(({ row, model }) => (model ? row.name : [])));
  for (const { row, model } of pairs) {
    if (!model || taken.has(model.singularName)) continue;
    await renameModel(client, row, model);
    renames.set(row.name, model.singularName);
  }
  if (earlierModules.some((name) => !modules.includes(name))) {
    const gone = await client.query(
      'SELECT id, name FROM ss_module_metadata WHERE name = ANY($1) AND name <> ALL($2)',
      [earlierModules, modules],
    );
    for (const { id, name } of gone.rows) await retired.retire(`modules ${name}`, 'ss_module_metadata', [id]);
  }
  return renames;
}

/** The rows are kept, and so are the uploads, counters, grants and history that hang on them. */
async function renameModel(
  client: pg.Client,
  row: ModelRow,
  { singularName: name, pluralName }: Model,
): Promise<void> {
  await client.query('UPDATE ss_model_metadata SET singular_name = $1, plural_name = $2 WHERE id = $3', [
    name,
    pluralName,
    row.id,
  ]);
  await client.query('UPDATE ss_chatter_message SET co_model_name = $1 WHERE co_model_name = $2', [
    name,
    row.name,
  ]);
  const screens = ['view', 'action', 'menu_item'].map((kind) => [
    `ss_${kind}_metadata`,
    `${row.name}-`,
    `${name}-`,
  ]);
  for (const [table, from, to] of [
    ...screens,
    ['ss_permission_metadata', permissionPrefix(row.name), permissionPrefix(name)],
  ]) {
    const next = '$2 || substr(t.name, length($1) + 1)';
    await client.query(
      `UPDATE ${table} t SET name = ${next} WHERE starts_with(name, $1) AND NOT EXISTS (SELECT FROM ${table} WHERE name = ${next})`,
      [from, to],
    );
  }
}
