import { words } from '../../metadata/core.js';
import { labelFor } from '../../metadata/naming.js';
import { type Entry, isRecord } from '../../metadata/types.js';
import { type Issues, isBlank, issue, likelyMeant, quote, remove, text } from '../issue.js';
import type { Scope } from '../scope.js';
import { ALL_SECTIONS, holderOf, SECTIONS, type Section } from '../sections.js';

const FIELD_FLAGS = words(`required unique index private encrypt isSystem enableAuditTracking isUserKey
  isPrimaryKey isMarkedForRemoval isMultiSelect relationCreateInverse isRelationManyToManyOwner`);
const MODEL_FLAGS = words(`enableSoftDelete enableAuditTracking draftPublishWorkflow internationalisation
  isSystem isChild isLegacyTable isLegacyTableWithId`);

const FIELD_KEYS = [
  ...FIELD_FLAGS,
  ...words(`name displayName description type ormType columnName length min max defaultValue regexPattern
  regexPatternNotMatchingErrorMsg encryptionType decryptWhen uuid selectionStaticValues selectionValueType
  selectionDynamicProvider selectionDynamicProviderCtxt mediaTypes mediaMaxSizeKb mediaStorageProviderUserKey
  mediaStorageProviderId computedFieldValueType computedFieldValueProvider computedFieldValueProviderCtxt
  computedFieldTriggerConfig relationType relationCoModelSingularName relationModelModuleName
  relationCoModelFieldName relationCoModelColumnName relationCascade relationFieldFixedFilter
  relationJoinTableName`),
];
const ROOT_KEYS = [...ALL_SECTIONS.filter((each) => each !== 'models'), 'permissions', 'testing'];

const OPTIONAL_KEYS: Partial<Record<Section, string[]>> = {
  models: [...MODEL_FLAGS, ...words('tableName userKeyFieldUserKey parentModelUserKey legacyTableType')],
  roles: ['permissions'],
  users: words('email password fullName mobile roles forcePasswordChange'),
  actions: words('modelUserKey viewUserKey customComponent customIsModal serverEndpoint domain context'),
  menus: words('actionUserKey parentMenuItemUserKey sequenceNumber iconName roles'),
  emailTemplates: words('subject body active'),
  smsTemplates: words('body active smsProviderTemplateId'),
  securityRules: words('securityRuleConfig securityRuleConfigProvider'),
  scheduledJobs: words('isActive cronExpression dayOfWeek dayOfMonth startTime endTime startDate endDate'),
  modelSequences: words('prefix separator padding currentValue'),
};

/** Required keys that hold something other than text, which their own rules look at. */
const NOT_TEXT = ['fields', 'layout', 'filterQueryJson', 'value'];

export function* sectionShapes({ module, each }: Scope): Issues {
  const { document } = module;
  yield* misspeltKeys('The file', document, ROOT_KEYS);
  yield* requiredKeys('The module', document.moduleMetadata, ['name', 'displayName']);
  yield* listShape('The file', document, 'permissions', isPermission, 'a name');
  for (const section of ALL_SECTIONS) {
    yield* listShape('The file', holderOf(module, section), section, isRecord, 'an object');
    const { required } = SECTIONS[section];
    const known = [...required, ...(OPTIONAL_KEYS[section] ?? [])];
    for (const [entry, title] of each(section)) {
      yield* requiredKeys(title, entry, required);
      yield* misspeltKeys(title, entry, known);
      if (section === 'roles') yield* listShape(title, entry, 'permissions', isPermission, 'a name');
      if (section === 'menus' || section === 'users')
        yield* listShape(title, entry, 'roles', isText, 'a name');
      if (section !== 'models') continue;
      yield* listShape(title, entry, 'fields', isRecord, 'an object');
      yield* flagShapes(title, entry, MODEL_FLAGS);
    }
  }
}

export function* fieldShapes({ fields }: Scope): Issues {
  for (const { field, title } of fields) {
    yield* requiredKeys(title, field, ['name', 'displayName', 'type']);
    yield* misspeltKeys(title, field, FIELD_KEYS);
    yield* flagShapes(title, field, FIELD_FLAGS);
    yield* listShape(title, field, 'mediaTypes', isText, 'a name');
    yield* listShape(title, field, 'computedFieldTriggerConfig', isRecord, 'an object');
  }
}

export function* missingSections({ module: { document }, sources }: Scope): Issues {
  const needed = ['views', 'actions', 'menus', ...(sources?.project.core.earlierName ? ['roles'] : [])];
  const missing = needed.filter((section) => isBlank(document[section]));
  if (missing.length === 0) return;
  yield issue(
    'missing-section',
    [document],
    `The file has no ${missing.join(', ')}, without which SolidX's own commands fail.`,
    'Add each as an empty list.',
    () => Object.assign(document, Object.fromEntries(missing.map((section) => [section, []]))),
  );
}

export function* requiredKeys(title: string, entry: Entry, keys: string[]): Issues {
  for (const key of keys) {
    const value = entry[key];
    if (isBlank(value)) {
      const label = key === 'displayName' && labelFor(text(entry.name ?? entry.singularName));
      yield issue(
        'missing-key',
        [entry],
        `${title} has no ${key}, which SolidX needs.`,
        label ? `Set it to ${quote(label)}.` : `Add "${key}".`,
        label ? () => Object.assign(entry, { [key]: label }) : undefined,
      );
    } else if (!isText(value) && !NOT_TEXT.includes(key)) {
      yield issue('wrong-shape', [entry, key], `${title} has ${quote(value)} as ${key}.`, 'Write a string.');
    }
  }
}

export function* oneOf(title: string, entry: Entry, key: string, valid: readonly string[]): Issues {
  const value = entry[key];
  if (isBlank(value)) return;
  for (const item of Array.isArray(value) ? value : [value]) {
    if (valid.includes(item)) continue;
    const message = `${title} has the ${key} ${quote(item)}, which SolidX does not know.`;
    yield issue('invalid-value', [entry, key], message, `Use one of: ${valid.join(', ')}.`);
  }
}

function* listShape(
  title: string,
  owner: Entry,
  key: string,
  fits: (item: unknown) => boolean,
  expected: string,
): Issues {
  const list = owner[key];
  if (isBlank(list)) return;
  if (!Array.isArray(list)) {
    yield issue('wrong-shape', [owner, key], `${title} has ${key} that is not a list.`, 'Write it as [ … ].');
    return;
  }
  for (const [index, item] of list.entries()) {
    if (fits(item)) continue;
    const message = `${title} has ${quote(item)} in ${key}, where ${expected} belongs.`;
    // Taking the last item out of a role's permissions would grant everything.
    const isJunk = item === null && (key !== 'permissions' || list.some(fits));
    yield isJunk
      ? issue('wrong-shape', [list, index], message, 'Remove it.', () => remove(list, item))
      : issue('wrong-shape', [list, index], message, `Write ${expected}.`);
  }
}

function* flagShapes(title: string, entry: Entry, flags: string[]): Issues {
  for (const flag of flags) {
    const value = entry[flag];
    if (isBlank(value) || typeof value === 'boolean') continue;
    const message = `${title} has ${quote(value)} as ${flag}.`;
    yield issue('wrong-shape', [entry, flag], message, 'Write true or false, with no quotes.');
  }
}

/** Newer cores add keys, so only a near miss of a key that the entry lacks is reported. */
function* misspeltKeys(title: string, entry: Entry, known: string[]): Issues {
  for (const key of Object.keys(entry)) {
    if (known.includes(key)) continue;
    const meant = likelyMeant(key, known, key.length < 5 ? 0 : 2);
    if (!meant || meant in entry) continue;
    const message = `${title} has the key ${quote(key)}, which SolidX drops.`;
    yield issue('misspelt-key', [entry, key], message, `Did you mean "${meant}"?`);
  }
}

function isText(value: unknown): boolean {
  return typeof value === 'string';
}

function isPermission(value: unknown): boolean {
  return isText(isRecord(value) ? value.name : value);
}
