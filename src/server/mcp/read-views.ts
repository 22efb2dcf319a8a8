import { camelCase, pickBy } from 'lodash-es';
import * as z from 'zod';
import { InputError } from '../../runtime/errors.js';
import { parseObject } from '../../solidx/blueprint/generous.js';
import { isRecord } from '../../solidx/metadata/types.js';
import { metadataQuerySchema } from '../../solidx/query-schema.js';
import { type Args, type Call, READS, text, type View } from './views.js';

/** solidx-agent's actions are `get_` and a section's name, but for these. The outline has no section. */
const SECTIONS = new Map([
  ['get_modules', undefined],
  ['get_models', undefined],
  ['get_all_metadata', undefined],
  ['get_layouts', 'views'],
  ['get_lovs', 'listOfValues'],
]);

const MODULE = text('Left out, all of them');
const MODEL = text("The model's singular name");

export const READ_VIEWS: View[] = [
  {
    name: 'get_metadata',
    description:
      "Read the project's metadata. With no arguments, an outline of every module, model and field: start here.",
    annotations: READS,
    properties: () => z.toJSONSchema(metadataQuerySchema).properties as Args,
    toCall: query,
  },
  {
    name: 'solid_get_module_metadata',
    description: 'An outline of a module, with its models and fields.',
    annotations: READS,
    properties: () => ({ module: MODULE }),
    toCall: query,
  },
  {
    name: 'solid_get_model_metadata',
    description: "A model's settings and fields, what refers to it, and who may edit it.",
    annotations: READS,
    properties: () => ({ model: MODEL }),
    toCall: query,
  },
  {
    name: 'solid_get_field_metadata',
    description: "The whole metadata of a model's fields, or of one.",
    annotations: READS,
    properties: () => ({ model: MODEL, name: text('One field') }),
    toCall: (args) => query({ ...args, section: 'fields' }),
  },
];

/** Takes the builder's own arguments, and solidx-agent's `action`, `module_name` and `filters`. */
function query(args: Args): Call {
  const { prompt: _, auto_apply: __, action, filters: given, ...rest } = args;
  const { module_name, module_matches, model_name, ...own } = rest;
  const filters = typeof given === 'string' ? parseObject(given || '{}') : (given ?? {});
  if (!isRecord(filters)) throw new InputError('filters must be an object, such as {"model_name": "lead"}.');
  const { name, model_name: filteredModel, ...others } = filters;
  const isModelList = action === 'get_models';
  const stated = {
    module: module_name || module_matches || (action === 'get_modules' && name),
    model: model_name || filteredModel || (isModelList && name),
    section: action && sectionOf(String(action)),
    name: !isModelList && action !== 'get_modules' && name,
  };
  const unused = Object.keys(others).join(', ');
  return {
    name: 'get_metadata',
    args: { ...pickBy(stated), ...own },
    note: unused && `Not filtered by ${unused}: only name and model_name narrow the answer.`,
  };
}

function sectionOf(action: string): string | undefined {
  return SECTIONS.has(action) ? SECTIONS.get(action) : camelCase(action.replace(/^get_/, ''));
}
