import isMatch from 'lodash-es/isMatch.js';
import { parseObject } from '../blueprint/generous.js';
import type { FieldSpec } from '../blueprint/schema.js';
import { choices } from '../faults.js';
import {
  COMPUTED_PROVIDERS,
  ON_EVERY_SAVE,
  SELECTION_PROVIDERS,
  SEQUENCE_PROVIDER,
} from '../metadata/providers.js';
import { entries, strings } from '../metadata/types.js';
import { COMPUTED_VALUE_TYPES, ROW_CHANGES, TRIGGER_OPERATIONS } from '../metadata/vocabulary.js';
import { assign, type Draft } from './draft.js';
import { ormTypeFor } from './field-types.js';
import type { NamedField } from './fields.js';
import { setSequence } from './sequences.js';
import { coreReaches } from './site.js';

export function setProvider(draft: Draft, given: NamedField): void {
  const named = { ...given, spec: { ...given.spec, ...shorthandProvider(draft, given) } };
  const { field, spec, place } = named;
  const isComputed = field.type === 'computed';
  const isNew = draft.added.has(field);
  const builtIn = isComputed ? [...COMPUTED_PROVIDERS.keys()] : SELECTION_PROVIDERS;
  const providerKey = isComputed ? 'computedFieldValueProvider' : 'selectionDynamicProvider';
  const isAnotherProvider = spec.provider !== undefined && spec.provider !== field[providerKey];
  if (isNew && !spec.provider) {
    draft.fault(
      place,
      `A ${field.type} field needs a \`provider\`: a class of your own, or a built-in one. ${choices('', builtIn)}`,
    );
  } else if (isAnotherProvider && !builtIn.includes(spec.provider ?? '')) {
    draft.note(
      `${place} works only once the provider ${spec.provider} is written and registered in its module.`,
    );
  }
  const context = spec.context ?? (isNew ? '{}' : undefined);
  const settings = parseObject(context ?? '{}');
  if (!settings) draft.fault(place, '`context` must be a JSON object, or SolidX does not start.');
  assign(field, { [providerKey]: spec.provider, [`${providerKey}Ctxt`]: context });

  if (isComputed) setComputation(draft, named, isAnotherProvider);
  else if (isNew) field.selectionValueType = 'string';
}

/** The provider and context that `sequence` or `valuesFrom` stands for. */
function shorthandProvider(draft: Draft, named: NamedField): Partial<FieldSpec> {
  const { spec, place } = named;
  if (!spec.sequence && !spec.valuesFrom) return {};
  const provider = spec.sequence ? SEQUENCE_PROVIDER : 'ListOfValuesSelectionProvider';
  if (spec.context || (spec.provider ?? provider) !== provider)
    draft.fault(
      place,
      '`sequence` and `valuesFrom` choose the provider, so remove `provider` and `context`.',
    );
  const stored = named.field.computedFieldValueProviderCtxt ?? named.field.selectionDynamicProviderCtxt;
  const old = parseObject(String(stored));
  const settings = spec.sequence
    ? { sequenceName: setSequence(draft, named, old?.sequenceName) }
    : { type: spec.valuesFrom };
  return { provider, context: isMatch(old ?? {}, settings) ? undefined : JSON.stringify(settings) };
}

function setComputation(draft: Draft, named: NamedField, isAnotherProvider: boolean): void {
  const { module, model, field, spec, place } = named;
  const given = spec.valueType ?? (draft.added.has(field) ? 'string' : undefined);
  const valueType =
    given &&
    draft.choose(`${place}.valueType`, given, COMPUTED_VALUE_TYPES, {
      number: 'decimal',
      integer: 'int',
      text: 'string',
    });
  if (valueType && valueType !== field.computedFieldValueType) {
    field.computedFieldValueType = valueType;
    field.ormType = ormTypeFor(model, valueType === 'string' ? 'computed' : valueType);
  }
  if (spec.triggers) {
    field.computedFieldTriggerConfig = spec.triggers.flatMap((each) => readTrigger(draft, named, each) ?? []);
  } else if (isAnotherProvider) {
    const operations = usualOperations(draft, spec.provider ?? '');
    field.computedFieldTriggerConfig =
      operations.length > 0 ? [{ moduleName: module.name, modelName: model.singularName, operations }] : [];
  }
  const triggers = entries(field.computedFieldTriggerConfig as { operations?: string[] }[]);
  const isLate =
    triggers.length > 0 && !triggers.some(({ operations }) => strings(operations).includes('before-insert'));
  if (spec.required && isLate)
    draft.fault(place, 'It is computed after the record is saved, so it cannot be `required`.');
}

function usualOperations(draft: Draft, provider: string): string[] {
  if (provider === SEQUENCE_PROVIDER && !coreReaches(draft.site, '0.1.6-beta.12')) return ['before-insert'];
  return [...(COMPUTED_PROVIDERS.get(provider) ?? ON_EVERY_SAVE)];
}

function readTrigger(
  draft: Draft,
  named: NamedField,
  trigger: NonNullable<FieldSpec['triggers']>[number],
): object | undefined {
  const place = `${named.place}.triggers`;
  const source = trigger.model ? draft.requireModel(place, trigger.model) : named;
  if (!source) return undefined;
  // A record's own value is set as it is saved; another model's change is seen only once it is stored.
  const isOwn = source.model === named.model;
  const when = isOwn ? 'before' : 'after';
  const operations = (trigger.on ?? (isOwn ? ON_EVERY_SAVE : ROW_CHANGES)).flatMap((word) => {
    const spelt = word.toLowerCase().replace('create', 'insert').replace('remove', 'delete');
    return (
      draft.choose(place, ROW_CHANGES.includes(spelt) ? `${when}-${spelt}` : word, TRIGGER_OPERATIONS) ?? []
    );
  });
  if (operations.includes('before-delete'))
    draft.fault(place, 'SolidX never runs a before-delete trigger. Use after-delete, or leave it out.');
  if (source.model.enableSoftDelete && operations.includes('after-delete'))
    draft.note(
      `${source.model.singularName} is soft-deleted, which SolidX reports as an update, not a delete.`,
    );
  return {
    moduleName: source.module.name,
    modelName: source.model.singularName,
    operations: [...new Set(operations)],
  };
}
