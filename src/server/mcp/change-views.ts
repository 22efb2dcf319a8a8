import { omit, pick } from 'lodash-es';
import * as z from 'zod';
import { InputError } from '../../runtime/errors.js';
import { parseObject, truthOf } from '../../solidx/blueprint/generous.js';
import { screenSections } from '../../solidx/blueprint/screens.js';
import { choices } from '../../solidx/faults.js';
import { isRecord } from '../../solidx/metadata/types.js';
import { fromPlatform } from './platform-keys.js';
import { ADDS, type Args, blueprintKeys, type Call, CHANGES, RUNS, text, type View } from './views.js';

// solidx-agent's names for changes. Each words a blueprint for solid_apply.

const MODULE = text("The module's name");
const MODEL = text("The model's singular name");
const UP_COMMANDS = ['build', 'rebuild', 'seed', 'start'];

function keysOf(listSchema: unknown): Args {
  return (listSchema as { items: { properties: Args } }).items.properties;
}

function screenKeys(section: keyof typeof screenSections): Args {
  return keysOf(z.toJSONSchema(screenSections[section], { io: 'input' }));
}

function fieldList(): Args {
  const common = ['name', 'type', 'label', 'required', 'unique', 'default', 'max', 'values', 'to', 'many'];
  const properties = pick(keysOf(keysOf(blueprintKeys().models).fields), common);
  const items = { type: 'object', properties, required: ['name'] };
  return { type: 'array', items, description: 'Any key of a field in solid_apply is taken' };
}

type Change = Omit<View, 'toCall'> & { toBlueprint(args: Args, folder: string): Args | Promise<Args> };

const createModule: Change = {
  name: 'solid_create_module',
  description: 'Create an empty module, or relabel one.',
  annotations: ADDS,
  properties: () => ({ module: MODULE, label: { type: 'string' }, description: { type: 'string' } }),
  required: ['module'],
  toBlueprint: (args) => args,
};

const createModel: Change = {
  name: 'solid_create_model_with_fields',
  description: 'Create or update a model, with its code, views and menu.',
  annotations: CHANGES,
  properties: () => ({
    module: MODULE,
    model: MODEL,
    fields: fieldList(),
    ...pick(keysOf(blueprintKeys().models), ['label', 'description', 'userKey', 'list']),
  }),
  required: ['module', 'model', 'fields'],
  toBlueprint: ({ module, model, ...rest }) => ({ module, models: [{ name: model, ...rest }] }),
};

const addFields: Change = {
  name: 'solid_add_fields_to_model',
  description: 'Add fields to a model that exists, or update them.',
  annotations: CHANGES,
  properties: () => ({ model: MODEL, fields: fieldList() }),
  required: ['model', 'fields'],
  toBlueprint: async ({ module: _, model, ...rest }, folder) => ({
    module: await moduleOf(model, folder),
    models: [{ name: model, ...rest }],
  }),
};

const updateLayout: Change = {
  name: 'solid_update_layout',
  description: "Change a model's list, form, kanban or card view. The skill blueprint-screens has examples.",
  annotations: CHANGES,
  properties: () => screenKeys('views'),
  required: ['model'],
  toBlueprint: async ({ module, ...view }, folder) => ({
    module: module ?? (await moduleOf(view.model, folder)),
    views: [view],
  }),
};

const updateMenu: Change = {
  name: 'solid_add_or_update_menu',
  description: "Add, move, relabel or remove an entry of a module's menu. Every model already has one.",
  annotations: CHANGES,
  properties: () => ({ module: MODULE, ...screenKeys('menus') }),
  required: ['module', 'name'],
  toBlueprint: ({ module, ...menu }) => ({ module, menus: [menu] }),
};

const ACTIONS: Record<string, Change> = {
  create_module: createModule,
  create_model: createModel,
  add_fields: addFields,
};

const manageDataModel: View = {
  name: 'manage_data_model',
  description:
    "Create a module or a model, or add fields, from SolidX's own metadata keys. solid_apply does all three at once.",
  annotations: CHANGES,
  properties: () => ({
    action: { type: 'string', enum: Object.keys(ACTIONS) },
    data: { type: 'object', description: '{name}, {singularName, fields} or {fields}, by action' },
    module_name: MODULE,
    model_name: MODEL,
    auto_apply: { type: 'boolean', description: 'false only says what would change' },
  }),
  required: ['action', 'data'],
  toCall({ action, ...args }, folder) {
    const change = Object.entries(ACTIONS).find(([name]) => name === action)?.[1];
    if (change) return callOf(change, args, folder);
    throw new InputError(`There is no such action. ${choices(String(action), Object.keys(ACTIONS))}`);
  },
};

const runSolidctl: View = {
  name: 'run_solidctl',
  description: 'The same as solid_up, whichever of these commands is named. No other is run.',
  annotations: RUNS,
  properties: () => ({ command: { type: 'string', enum: UP_COMMANDS } }),
  required: ['command'],
  toCall({ command, auto_apply }) {
    if (truthOf(auto_apply) === false) throw new InputError('Nothing was run, since auto_apply is false.');
    if (UP_COMMANDS.includes(String(command).trim())) return { name: 'solid_up', args: {} };
    throw new InputError(
      `Only ${UP_COMMANDS.join(', ')} are taken, with no flags. solid_apply generates the code itself.`,
    );
  },
};

export const CHANGE_VIEWS: View[] = [
  ...[createModule, createModel, addFields, updateLayout, updateMenu].map(
    (change): View => ({ ...change, toCall: (args, folder) => callOf(change, args, folder) }),
  ),
  manageDataModel,
  runSolidctl,
];

async function callOf(change: Change, given: Args, folder: string): Promise<Call> {
  const { auto_apply, dry_run, dryRun, prompt, ...stated } = given;
  const args = flattened(change, omit(stated, 'solidctl_options'));
  const missing = change.required?.filter((key) => args[key] === undefined) ?? [];
  if (missing.length > 0) {
    const cause = prompt ? 'This server has no model to read a prompt, and needs structured arguments. ' : '';
    const keys = Object.keys(change.properties()).join(', ');
    throw new InputError(`${cause}Missing: ${missing.join(', ')}. ${change.name} takes ${keys}.`);
  }
  const { blueprint, leftOut } = fromPlatform(await change.toBlueprint(args, folder));
  const previews = truthOf(auto_apply) === false || truthOf(dry_run ?? dryRun) === true;
  return {
    name: 'solid_apply',
    args: { ...blueprint, ...(previews && { dryRun: true }) },
    note: leftOut.length > 0 ? `Armature chooses these itself: ${leftOut.join(', ')}.` : undefined,
  };
}

/** solidx-agent's callers wrap the payload in `data`, `schema` and the like, and have other names for its owners. */
function flattened(change: Change, args: Args): Args {
  for (const wrapper of ['data', 'schema', 'moduleMetadata', 'schemaPatch']) {
    const value = args[wrapper];
    const inner = typeof value === 'string' ? parseObject(value) : value;
    if (isRecord(inner)) return flattened(change, { ...omit(args, wrapper), ...inner });
  }
  const spellings = {
    module: ['module', ...(change === createModule ? ['name'] : []), 'moduleUserKey', 'module_name'],
    model: [
      'model',
      ...(change === createModel ? ['name'] : []),
      'singularName',
      'modelUserKey',
      'model_name',
    ],
    fields: ['fields', 'fieldsToAdd'],
  };
  const found = Object.entries(spellings).flatMap(([name, keys]) => {
    const key = keys.find((each) => args[each] !== undefined && args[each] !== null);
    return key ? [[name, args[key]]] : [];
  });
  return {
    ...omit(args, ['generation_status', ...Object.values(spellings).flat()]),
    ...Object.fromEntries(found),
  };
}

async function moduleOf(model: unknown, folder: string): Promise<string> {
  const [{ settledProject }, { findModel, indexModels, loadCatalog, modelsOf }] = await Promise.all([
    import('../../tools/solidx/project.js'),
    import('../../solidx/metadata/catalog.js'),
  ]);
  const catalog = loadCatalog(await settledProject(folder));
  const placed = findModel(indexModels(catalog), String(model));
  if (placed) return placed.module.name;
  const known = catalog.modules.flatMap(modelsOf).map(({ singularName }) => singularName);
  throw new InputError(`There is no model "${model}". ${choices(String(model), known)}`);
}
