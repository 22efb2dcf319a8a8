import { ProtocolError, ProtocolErrorCode, type Tool } from '@modelcontextprotocol/server';
import { once } from 'lodash-es';
import { InputError } from '../../runtime/errors.js';
import { CHANGE_VIEWS } from './change-views.js';
import { READ_VIEWS } from './read-views.js';
import { ENGINE_VIEWS, listed, READS, text, type View } from './views.js';

export const SKILL_TOOL = 'get_skill_content';
export const STATUS_TOOL = 'solid_status';

const VIEWS = [...ENGINE_VIEWS, ...READ_VIEWS, ...CHANGE_VIEWS];

/** What to do in place of those of solidx-agent's tools that would get round the change engine. */
const INSTEAD: [RegExp, string][] = [
  [
    /^(manage_metadata|solid_(add|create|remove)_\w+)$/,
    `State the change as a blueprint for solid_apply, which checks it and can undo it. ${SKILL_TOOL} teaches the sections: blueprint-screens, blueprint-access, blueprint-data and blueprint-automation.`,
  ],
  [
    /^(bash|filesystem_tool|run_read_only_sql|introspect_database|discover_ui_selectors|testing_hub_\w+)$/,
    "This server gives no shell, and no access to files or rows. Use your client's own tools.",
  ],
];

export const toolList = once((): Tool[] =>
  [
    ...VIEWS,
    {
      name: SKILL_TOOL,
      description: 'Read a skill before doing what it covers. With no arguments, it lists them.',
      annotations: READS,
      properties: () => ({ concern: text("The skill's name"), file: text('One of its files') }),
    },
    {
      name: STATUS_TOOL,
      description: "The result of a call that waited for a person's approval. It waits a while for one.",
      annotations: READS,
      properties: () => ({ id: text('As the waiting call gave it') }),
      required: ['id'],
    },
  ].map(listed),
);

export function viewNamed(name: string): View {
  const view = VIEWS.find((each) => each.name === name);
  if (view) return view;
  const remedy = INSTEAD.find(([names]) => names.test(name))?.[1];
  if (remedy) throw new InputError(`${name} is not offered. ${remedy}`);
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${name.slice(0, 128)}".`);
}
