import { modelsOf } from '../../metadata/catalog.js';
import { CORE_MODELS, CORE_MODULE } from '../../metadata/core.js';
import { entries, type Model } from '../../metadata/types.js';
import { type Issues, issue, quote, suggest, text } from '../issue.js';
import type { Scope } from '../scope.js';
import { titleOf } from '../sections.js';
import { oneOf } from './shapes.js';

export function* modelSettings({ module, models, names, sources }: Scope): Issues {
  for (const model of models) {
    const title = titleOf('models', model);
    const name = text(model.singularName);
    if (name && !/^[A-Za-z][\w-]*$/.test(name)) {
      const message = `${title} has a name that cannot be a class's, so the build fails.`;
      yield issue('invalid-name', [model, 'singularName'], message, 'Use camelCase, such as "feeType".');
    }
    // Where core's own entry is at hand, it is reported as a duplicate.
    if (CORE_MODELS.includes(name) && module.name !== CORE_MODULE && !names.knowsCore && name !== 'user') {
      const message = `${title} has the name of one of core's models, and seeding takes that one over.`;
      yield issue('reserved-name', [model, 'singularName'], message, 'Choose another name.');
    }
    yield* oneOf(title, model, 'dataSourceType', ['postgres', 'mssql', 'mysql', 'oracle']);
    yield* oneOf(title, model, 'legacyTableType', ['none', 'existing_id', 'generated_id']);
    const source = text(model.dataSource);
    if (source && source !== 'default' && sources && !sources.backend.dataSources.has(source)) {
      yield issue(
        'unknown-data-source',
        [model, 'dataSource'],
        `${title} uses the data source ${quote(source)}, which no code declares, so the API does not start.`,
        'Use "default", or add a database module of that name.',
      );
    }
    if (model.legacyTableType === 'existing_id' && !entries(model.fields).some((each) => each.isPrimaryKey)) {
      const message = `${title} is over an existing table, but no field is its key.`;
      yield issue(
        'missing-primary-key',
        [model, 'legacyTableType'],
        message,
        'Set isPrimaryKey on the key field.',
      );
    }
  }
}

export function* parents({ module, names, sources }: Scope): Issues {
  const earlier = new Set<Model>();
  for (const model of modelsOf(module)) {
    earlier.add(model);
    const name = text(model.parentModelUserKey);
    if (!model.isChild || !name) continue;
    const at = [model, 'parentModelUserKey'] as const;
    const subject = `${titleOf('models', model)} is a child of ${quote(name)}`;
    const parent = names.in('models').get(name);
    if (sources && names.lacks('models', name)) {
      const remedy = suggest(name, names.in('models').keys(), 'Name a model, or set isChild to false.');
      yield issue('unknown-parent', at, `${subject}, which does not exist.`, remedy);
    } else if (parent?.module === module && (parent.entry === model || !earlier.has(parent.entry as Model))) {
      yield issue(
        'unknown-parent',
        at,
        `${subject}, which is not seeded before it.`,
        'Put the parent first.',
      );
    }
  }
}

/** Input that the current code generator accepts, and then writes broken code for. */
export function* unsupportedModels({ models, names, sources }: Scope): Issues {
  if (!sources) return;
  for (const model of models) {
    const parent = model.isChild ? names.in('models').get(text(model.parentModelUserKey)) : undefined;
    const cases = [
      [
        parent && parent.module !== names.catalog.core,
        'parentModelUserKey',
        "is a child of the app's own model",
      ],
      [
        model.draftPublishWorkflow && entries(model.fields).some((field) => field.unique),
        'draftPublishWorkflow',
        'has both drafts and a unique field',
      ],
      [
        model.legacyTableType === 'generated_id' && sources.project.core.earlierName,
        'legacyTableType',
        'needs a base class that this core lacks',
      ],
    ] as const;
    for (const [applies, key, cause] of cases) {
      if (!applies) continue;
      const message = `${titleOf('models', model)} ${cause}, for which code-builder 0.1.11 writes code that fails.`;
      yield issue('unsupported-model', [model, key], message, 'Avoid that, or mend the entity by hand.');
    }
  }
}

export function* userKeys({ models, names }: Scope): Issues {
  for (const model of models) {
    const title = titleOf('models', model);
    const stated = text(model.userKeyFieldUserKey);
    const marked = entries(model.fields).filter((field) => field.isUserKey);
    if (stated && names.lacksField(model, stated)) {
      const only = marked.length === 1 ? text(marked[0]?.name) : '';
      yield issue(
        'unknown-user-key',
        [model, 'userKeyFieldUserKey'],
        `${title} has the user key ${quote(stated)}, which is not one of its fields.`,
        only
          ? `Set it to ${quote(only)}, the field marked isUserKey.`
          : suggest(stated, names.fieldsOf(model).keys(), 'Name the field that labels a record.'),
        only ? () => Object.assign(model, { userKeyFieldUserKey: only }) : undefined,
      );
      continue;
    }
    const keys = new Set(
      entries(model.fields)
        .filter((field) => field.isUserKey || field.name === stated)
        .map((field) => text(field.name)),
    );
    if (keys.size < 2) continue;
    yield issue(
      'conflicting-user-key',
      [model, 'userKeyFieldUserKey'],
      `${title} has several user keys (${[...keys].join(', ')}), and SolidX takes the last.`,
      'Set isUserKey on one field only, and name that one in userKeyFieldUserKey.',
    );
  }
}

/** Core 0.1.10 replaced two flags by `legacyTableType`, in the release that moved the files. */
export function* legacyFlags({ models, sources }: Scope): Issues {
  if (sources?.project.metadataLayout !== 'src') return;
  for (const model of models) {
    const flag = ['isLegacyTable', 'isLegacyTableWithId'].find((key) => key in model);
    if (!flag) continue;
    const flagged = model.isLegacyTableWithId ? 'generated_id' : model.isLegacyTable ? 'existing_id' : 'none';
    const type = text(model.legacyTableType) || flagged;
    const isLost = !model.legacyTableType && flagged !== 'none';
    const effect = isLost ? ', so it would treat the existing table as its own' : '';
    yield issue(
      isLost ? 'legacy-flags' : 'obsolete-flags',
      [model, flag],
      `${titleOf('models', model)} has legacy-table flags that this core no longer reads${effect}.`,
      `Replace them with "legacyTableType": ${quote(type)}.`,
      () => {
        delete model.isLegacyTable;
        delete model.isLegacyTableWithId;
        model.legacyTableType = type;
      },
    );
  }
}
