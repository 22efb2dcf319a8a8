import type pg from 'pg';
import { SYSTEM_FIELDS, words } from '../metadata/core.js';
import { looseKey } from '../metadata/naming.js';
import { columnOf, tableOf } from '../metadata/storage.js';
import { entries, type Field, isToMany, type Model } from '../metadata/types.js';
import type { RetiredRows } from './retired-rows.js';
import { renameInSaved } from './saved-by-people.js';
import { quoted } from './sql.js';

/** The seeder leaves a row's old value in place when one of these keys is taken out of a field. */
const SETTINGS =
  words(`defaultValue regexPattern regexPatternNotMatchingErrorMsg required unique index min max
  relationType relationCoModelSingularName relationCreateInverse relationCascade relationModelModuleName
  relationCoModelFieldName relationCoModelColumnName isRelationManyToManyOwner relationJoinTableName
  relationFieldFixedFilter selectionStaticValues selectionDynamicProvider selectionDynamicProviderCtxt isMultiSelect
  computedFieldValueProvider computedFieldValueProviderCtxt computedFieldValueType computedFieldTriggerConfig
  columnName isUserKey`);

interface FieldRow extends Field {
  id: number;
  model: number;
}

interface Match {
  row: FieldRow;
  field: Field;
}

export function fieldOwner(model: Model, name: string): string {
  return `field ${tableOf(model)}.${name}`;
}

/** Renames, resets and retires core's rows for these models' fields. `columns` are those of that table. */
export async function followFields(
  client: pg.Client,
  retired: RetiredRows,
  models: Model[],
  columns: string[],
): Promise<void> {
  const { rows } = await client.query<FieldRow & { modelName: string }>(
    `SELECT f.id, m.id AS model, f.name, f.type, relation_type AS "relationType", column_name AS "columnName",
       relation_co_model_column_name AS "relationCoModelColumnName", singular_name AS "modelName"
     FROM ss_field_metadata f JOIN ss_model_metadata m ON m.id = f.model_id WHERE singular_name = ANY($1) AND f.is_system IS NOT TRUE`,
    [models.map((model) => model.singularName)],
  );
  const matched: Match[] = [];
  for (const model of models) {
    const own = rows.filter(({ modelName }) => modelName === model.singularName);
    const pairs = matchFields(own, entries(model.fields));
    matched.push(...pairs);
    for (const row of own) {
      if (pairs.some((pair) => pair.row === row) || SYSTEM_FIELDS.includes(row.name)) continue;
      await retired.retire(fieldOwner(model, row.name), 'ss_field_metadata', [row.id]);
    }
    const renamed = pairs.filter(({ row, field }) => row.name !== field.name);
    for (const { row, field } of renamed)
      await client.query('UPDATE ss_field_metadata SET name = $1 WHERE id = $2', [field.name, row.id]);
    const names = new Map(renamed.map(({ row, field }) => [row.name, field.name]));
    if (renamed[0]) await renameInSaved(client, renamed[0].row.model, names);
  }
  await resetSettings(client, matched, columns);
}

/** By column first, since a field may have taken the name that another gave up. */
function matchFields(rows: FieldRow[], fields: Field[]): Match[] {
  const sameName = ({ row, field }: Match): boolean => row.name === field.name;
  const sameColumn = ({ row, field }: Match): boolean =>
    !isToMany(field) && !isToMany(row) && columnOf(field) === columnOf(row);
  const [freeRows, freeFields] = [new Set(rows), new Set(fields)];
  const matched: Match[] = [];
  for (const fits of [(pair: Match) => sameColumn(pair) && sameName(pair), sameColumn, sameName]) {
    for (const row of freeRows) {
      const field = [...freeFields].find((field) => fits({ row, field }));
      if (!field) continue;
      freeRows.delete(row);
      freeFields.delete(field);
      matched.push({ row, field });
    }
  }
  return matched;
}

async function resetSettings(client: pg.Client, matched: Match[], columns: string[]): Promise<void> {
  const byKey = new Map(columns.map((column) => [looseKey(column), column]));
  for (const key of SETTINGS) {
    const column = byKey.get(looseKey(key)) ?? byKey.get(looseKey(key.replace('CoModel', 'Model')));
    const ids = matched.filter(({ field }) => field[key] === undefined).map(({ row }) => row.id);
    if (column)
      await client.query(
        `UPDATE ss_field_metadata SET ${quoted(column)} = DEFAULT WHERE id = ANY($1) AND ${quoted(column)}::text <> 'false'`,
        [ids],
      );
  }
}
