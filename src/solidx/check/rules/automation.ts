import { parseJson } from '../../metadata/json.js';
import { CONCAT_PROVIDER, SEQUENCE_PROVIDER } from '../../metadata/providers.js';
import { isRecord, listAt } from '../../metadata/types.js';
import { COMPUTED_VALUE_TYPES, FREQUENCIES, TRIGGER_OPERATIONS } from '../../metadata/vocabulary.js';
import { type Issues, isBlank, issue, quote, text } from '../issue.js';
import type { Scope } from '../scope.js';
import { refersTo, refersToField } from './references.js';
import { oneOf } from './shapes.js';

export function* computedFields({ module, fields, names, sources }: Scope): Issues {
  for (const { model, field, title } of fields) {
    if (field.type !== 'computed') continue;
    yield* oneOf(title, field, 'computedFieldValueType', COMPUTED_VALUE_TYPES);
    for (const trigger of listAt(field, 'computedFieldTriggerConfig')) {
      yield* oneOf(title, trigger, 'operations', TRIGGER_OPERATIONS);
      if (sources || trigger.moduleName === module.name)
        yield* refersTo(names, title, [trigger, 'modelName'], 'models', trigger.modelName);
    }
    const at = [field, 'computedFieldValueProviderCtxt'] as const;
    const context = parseJson(text(field.computedFieldValueProviderCtxt));
    if (!isRecord(context)) continue;
    if (field.computedFieldValueProvider === SEQUENCE_PROVIDER)
      yield* refersTo(names, title, at, 'modelSequences', context.sequenceName);
    if (field.computedFieldValueProvider === CONCAT_PROVIDER && Array.isArray(context.fields))
      for (const path of context.fields)
        yield* refersToField(names, title, at, model, text(path).split('.')[0]);
  }
}

export function* jobs({ each }: Scope): Issues {
  for (const [job, title] of each('scheduledJobs')) {
    yield* oneOf(title, job, 'frequency', [...Object.values(FREQUENCIES), 'Custom']);
    const at = [job, 'cronExpression'] as const;
    if (job.frequency === 'Custom' && !/^(@\w+|\S+(\s+\S+){4,5})$/.test(text(job.cronExpression).trim())) {
      const message = `${title} is Custom, but has ${quote(job.cronExpression)} as its cronExpression.`;
      yield issue('invalid-schedule', at, message, 'Write five parts, in UTC, such as "0 8 * * 1-5".');
    } else if (job.frequency !== 'Custom' && !isBlank(job.cronExpression)) {
      const message = `${title} has a cronExpression, which only the frequency Custom reads.`;
      yield issue('ignored-key', at, message, 'Set frequency to "Custom", or remove the expression.');
    }
    if (!isBlank(job.dayOfWeek) && !Array.isArray(parseJson(text(job.dayOfWeek)))) {
      const message = `${title} has a dayOfWeek that is not a JSON list inside a string.`;
      yield issue('invalid-schedule', [job, 'dayOfWeek'], message, 'Write it as "[\\"Monday\\"]".');
    }
    if (isBlank(job.isActive)) {
      const message = `${title} has no isActive, so it never runs.`;
      yield issue('inactive-job', [job], message, 'Set isActive to true, or to false if that is meant.');
    }
  }
}

export function* sequences({ each }: Scope): Issues {
  for (const [sequence, title] of each('modelSequences')) {
    if (isBlank(sequence.currentValue)) continue;
    yield issue(
      'sequence-reset',
      [sequence, 'currentValue'],
      `${title} has a currentValue, so every seed resets it and numbers repeat.`,
      'Remove the key once the sequence has been seeded.',
      // Any other value may be a starting number that is not seeded yet.
      sequence.currentValue === 1 ? () => delete sequence.currentValue : undefined,
    );
  }
}

export function* storageProviders({ each }: Scope): Issues {
  for (const [provider, title] of each('mediaStorageProviders')) {
    yield* oneOf(title, provider, 'type', ['filesystem', 'aws-s3', 'azure-blob-storage']);
  }
}

export function* dashboardLayouts({ each }: Scope): Issues {
  for (const [dashboard, title] of each('dashboards')) {
    if (!isRecord(dashboard.defaultLayout)) continue;
    const ids = new Set(listAt(dashboard, 'widgets').map((widget) => widget.id));
    for (const item of listAt(dashboard.defaultLayout, 'items')) {
      if (ids.has(item.widgetId)) continue;
      const message = `${title} places the widget ${quote(item.widgetId)}, which it does not have.`;
      yield issue(
        'unknown-entry',
        [item, 'widgetId'],
        message,
        'Name one of its widgets, or remove the item.',
      );
    }
  }
}
