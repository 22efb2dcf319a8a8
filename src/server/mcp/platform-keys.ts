import { looseKey } from '../../solidx/metadata/naming.js';
import { isRecord } from '../../solidx/metadata/types.js';
import type { Args } from './views.js';

/** Keys of SolidX's metadata that the blueprint has under another name. */
const RENAMED = new Map(
  Object.entries({
    userKeyFieldUserKey: 'userKey',
    parentModelUserKey: 'parent',
    regexPattern: 'regex',
    regexPatternNotMatchingErrorMsg: 'regexMessage',
    selectionStaticValues: 'values',
    isMultiSelect: 'many',
    selectionDynamicProvider: 'provider',
    selectionDynamicProviderCtxt: 'context',
    computedFieldValueProvider: 'provider',
    computedFieldValueProviderCtxt: 'context',
    computedFieldValueType: 'valueType',
    computedFieldTriggerConfig: 'triggers',
    relationCoModelSingularName: 'to',
    relationCoModelFieldName: 'inverse',
    relationCascade: 'onDelete',
    mediaMaxSizeKb: 'maxKb',
    mediaStorageProviderUserKey: 'storage',
  }),
);

/** Those that follow from the rest. */
const CHOSEN = new Set([
  'tableName',
  'columnName',
  'ormType',
  'dataSourceType',
  'isChild',
  'selectionValueType',
  'relationModelModuleName',
  'relationCreateInverse',
  'relationJoinTableName',
  'isRelationManyToManyOwner',
  'menuSequenceNumber',
  'menuIconUrl',
]);

/** Those with no counterpart: harmless while off, and otherwise left in for the blueprint to refuse. */
const SWITCHES = new Set([
  'isSystem',
  'private',
  'encrypt',
  'isPrimaryKey',
  'isMarkedForRemoval',
  'internationalisation',
  'draftPublishWorkflow',
  'isLegacyTable',
  'isLegacyTableWithId',
]);

/** A blueprint in which the module, models and fields may be in SolidX's own keys, put in the blueprint's. */
export function fromPlatform(given: Args): { blueprint: Args; leftOut: string[] } {
  const leftOut = new Set<string>();

  function translated(entry: Args): Args {
    const pairs = Object.entries(entry).flatMap(([key, value]) => {
      const isUnset = value === null || (value === '' && RENAMED.has(key));
      if (isUnset || (SWITCHES.has(key) && !value)) return [];
      if (/^(default)?datasource$/.test(looseKey(key)) && value === 'default') return [];
      if (!CHOSEN.has(key)) return [[RENAMED.get(key) ?? key, value]];
      leftOut.add(key);
      return [];
    });
    return Object.fromEntries(pairs);
  }

  function field({ isUserKey: _, enableAuditTracking, relationType, ...rest }: Args): Args {
    if (enableAuditTracking !== undefined) leftOut.add('enableAuditTracking of a field');
    return { ...translated(rest), ...(relationType ? { type: relationType } : {}) };
  }

  function model({ fields, enableAuditTracking: audit, ...rest }: Args): Args {
    const named = Array.isArray(fields) ? fields.find((each) => each?.isUserKey) : undefined;
    return { userKey: named?.name, audit, ...translated(rest), fields: each(fields, field) };
  }

  const blueprint = { ...translated(given), models: each(given.models, model) };
  return { blueprint, leftOut: [...leftOut] };
}

/** What is not a list of entries stays as it is, for the blueprint to read or refuse. */
function each(list: unknown, convert: (entry: Args) => Args): unknown {
  return Array.isArray(list) ? list.map((item) => (isRecord(item) ? convert(item) : item)) : list;
}
