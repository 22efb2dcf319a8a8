import { adoptionSql } from '../metadata/existing-table.js';
import { className, looseKey, snakeCase } from '../metadata/naming.js';
import { isLegacy } from '../metadata/storage.js';
import { entries, type Field, isMedia, type Model } from '../metadata/types.js';
import { assign, type Draft } from './draft.js';
import type { NamedField } from './fields.js';
import { type NamedModel, tableProblem } from './models.js';

const SQL_NAME = /^[A-Za-z_][\w -]{0,62}$/;
const COLUMN_KEYS = [
  'name',
  'type',
  'max',
  'required',
  'unique',
  'index',
  'defaultValue',
  'columnName',
  'isPrimaryKey',
  'isMultiSelect',
  'computedFieldValueType',
  'relationCoModelColumnName',
  'relationCascade',
];
const NEVER_ALTERED = 'Armature never alters a table that SolidX did not make.';

/** Sets the real table, columns and key of models over existing tables. Their entities are never synchronised. */
export function buildExistingTables(draft: Draft, models: NamedModel[], fields: NamedField[]): void {
  for (const named of models) if (named.spec.existingTable) adopt(draft, named, named.spec.existingTable);
  for (const { model, field, spec, place } of fields) {
    if (!isLegacy(model)) {
      if (spec.column || spec.primaryKey)
        draft.fault(place, '`column` and `primaryKey` are for a model with `existingTable`.');
      continue;
    }
    if (spec.column && !SQL_NAME.test(spec.column))
      draft.fault(place, `"${spec.column}" is not a plain column name.`);
    const isRelation = field.relationType === 'many-to-one';
    const usual =
      draft.added.has(field) && !isRelation && hasColumn(field) ? snakeCase(field.name) : undefined;
    assign(field, {
      [isRelation ? 'relationCoModelColumnName' : 'columnName']: spec.column ?? usual,
      isPrimaryKey: spec.primaryKey,
    });
  }
  for (const named of models) if (draft.added.has(named.model) && isLegacy(named.model)) setKey(draft, named);
}

function adopt(draft: Draft, { model, spec }: NamedModel, table: string): void {
  const refuse = (message: string): undefined => draft.fault(`${spec.name}.existingTable`, message);
  if (!draft.added.has(model)) {
    if (model.tableName !== table || !isLegacy(model))
      refuse(`The model already has the table ${model.tableName}. Add a model with a new name.`);
    return;
  }
  const problem = model.tableName !== table && tableProblem(draft, table);
  if (!SQL_NAME.test(table) || table.startsWith('ss_'))
    refuse(`"${table}" is SolidX's own, or not a plain table name.`);
  else if (problem) refuse(`The model ${problem}`);
  if (!draft.site.generatesCode)
    refuse(
      "SolidX's own generator would let synchronize rewrite the table. Install @solidxai/code-builder in solid-api, so that Armature writes the entity.",
    );
  if (model.dataSourceType !== 'postgres' || spec.parent)
    refuse('This works on PostgreSQL only, and not with `parent`.');
  Object.assign(model, { tableName: table, legacyTableType: 'existing_id' });
}

/** SolidX finds a record by a numeric `id`. A table with any other key gets one beside it. */
function setKey(draft: Draft, { module, model }: NamedModel): void {
  const keys = entries(model.fields).filter(({ isPrimaryKey }) => isPrimaryKey);
  const hasId = keys.length === 1 && keys[0]?.name === 'id' && keys[0].type === 'int';
  if (keys.length === 0 || keys.some(({ type }) => type === 'relation'))
    draft.fault(model.singularName, "Mark the table's key, which is no relation, with `primaryKey: true`.");
  if (!hasId && entries(model.fields).some(({ name }) => name === 'id'))
    draft.fault(
      `${model.singularName}.id`,
      'Only a key that is one int can be named id. Choose another name, with `column: id`.',
    );
  for (const key of keys) key.required = true;
  if (!hasId) model.legacyTableType = 'generated_id';
  if (draft.site.folderOf(module.name).includes('module-metadata'))
    Object.assign(model, { isLegacyTable: true, isLegacyTableWithId: !hasId });

  // TypeORM orders migrations by the last 13 digits of their names.
  const [name, stamp] = [`Adopt${className(model.singularName)}`, Date.now()];
  draft.files.set(
    `solid-api/src/${module.name}/migrations/${model.dataSource}/${stamp}-${name}.ts`,
    `import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ${name}${stamp} implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(${JSON.stringify(adoptionSql(model))});
  }

  // The added columns do no harm, and hold who changed each row.
  async down(): Promise<void> {}
}
`,
  );
  draft.note(
    `The table ${model.tableName} only gains SolidX's ss_ columns: from "armature up" with synchronize on, and otherwise from the migration.`,
  );
}

/** Refuses whatever would need a change to such a table, however the blueprint came to it. */
export function guardExistingTables(draft: Draft, before: Model[]): void {
  const old = new Map(before.filter(isLegacy).map((model) => [looseKey(model.singularName), model]));
  for (const [key, was] of old) {
    const model = draft.models.get(key)?.model;
    const now = new Set(entries(model?.fields).map(columnSettings));
    const changed = entries(was.fields).filter(
      (field) => hasColumn(field) && !now.has(columnSettings(field)),
    );
    if (changed.length > 0)
      draft.fault(
        was.singularName,
        `This changes or removes the columns of ${changed.map(({ name }) => name).join(', ')}. ${NEVER_ALTERED}`,
      );
  }
  for (const { model } of draft.models.values()) {
    if (!isLegacy(model)) continue;
    for (const field of entries(model.fields).filter((each) => draft.added.has(each))) {
      const place = `${model.singularName}.${field.name}`;
      const isImplied = hasColumn(field) && field.type !== 'relation' && !field.columnName;
      if (field.relationType === 'many-to-many' || isImplied)
        draft.fault(
          place,
          `This needs a new column or join table. Give the model a text field as its \`userKey\`, and no many-to-many. ${NEVER_ALTERED}`,
        );
      else if (!draft.added.has(model) && hasColumn(field)) {
        if (field.required || field.unique || field.defaultValue)
          draft.fault(place, `Leave out \`required\`, \`unique\` and \`default\`. ${NEVER_ALTERED}`);
        draft.note(`${place} needs its column to be in ${model.tableName} already.`);
      }
    }
  }
}

function hasColumn(field: Field): boolean {
  return !isMedia(field) && (field.relationType ?? 'many-to-one') === 'many-to-one';
}

function columnSettings(field: Field): string {
  return JSON.stringify(COLUMN_KEYS.map((key) => field[key] || null));
}
