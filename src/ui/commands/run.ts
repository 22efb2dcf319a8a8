import { homeWorkflows, type Place, workflowFiles } from '../../agents/workflows/files.js';
import { ROLES } from '../../agents/workflows/roles.js';
import { oneLine } from '../../runtime/text.js';
import { findProject } from '../../solidx/project.js';
import type { Suggestion } from '../editor/completion.js';
import { hang } from '../text/rows.js';
import { style } from '../text/style.js';
import type { Command, CommandContext } from './command.js';
import { showSteps } from './plan.js';

const load = (): Promise<typeof import('../../agents/workflows/workflows.js')> =>
  import('../../agents/workflows/workflows.js');

export const run: Command = {
  name: 'run',
  argument: 'WORKFLOW|CHAIN INPUT',
  choices: namesAfter,
  summary: 'Run a workflow, or a chain such as researcher >> writer',
  async run(context, argument) {
    if (argument.trim() === '') return list(context);
    const { app, conversation } = context;
    const { findWorkflow, workflowCall } = await load();
    const place = placeOf(context);
    const line = app.redact(argument, place.folder);
    const { workflow, input } = findWorkflow(line, place);
    conversation.send({ text: `/run ${line}`, call: workflowCall(workflow, input) });
  },
};

export const workflows: Command = {
  name: 'workflows',
  argument: '[WORKFLOW|CHAIN] [mermaid]',
  // A role by itself is nothing to draw, and Enter would take it in place of the list.
  choices: (typed) => (typed === '' ? savedNames() : namesAfter(typed)),
  summary: 'List the saved workflows, or draw one',
  async run(context, argument) {
    if (argument.trim() === '') return list(context);
    const { workflow, input } = (await load()).findWorkflow(argument, placeOf(context));
    await showSteps(context, workflow.steps, /mermaid/i.test(input) ? 'mermaid' : 'graph');
  },
};

function namesAfter(typed: string): Suggestion[] {
  const roles = [...ROLES].map(([text, { note }]) => ({ text, note }));
  if (typed !== '') return /(>>|\[[^\]]*,) $/.test(typed) ? roles : [];
  return [...savedNames(), ...roles];
}

function savedNames(): Suggestion[] {
  const { env } = process;
  const saved = workflowFiles({ folder: findProject(process.cwd(), env)?.root ?? process.cwd(), env });
  const names = new Set(saved.map(({ name }) => oneLine(name)));
  return [...names].map((text) => ({ text, note: 'A saved workflow' }));
}

async function list(context: CommandContext): Promise<void> {
  const place = placeOf(context);
  const saved = (await load()).listWorkflows(place).map((found): [string, string] => {
    return [
      found.name,
      'problem' in found ? found.problem : [found.chain, found.description].filter(Boolean).join(' · '),
    ];
  });
  const roles = [...ROLES].map(([name, { note }]): [string, string] => [name, note]);
  const rows = (width: number): string[] => {
    const entry = ([name, text]: [string, string]): string[] =>
      hang('    ', `${oneLine(name).padEnd(11)} ${style.dim(oneLine(text))}`, width);
    return [
      `  ${style.bold('Workflows')}`,
      ...saved.flatMap(entry),
      ...(saved.length > 0
        ? []
        : hang('    ', style.dim(oneLine(`None yet. Save them in ${homeWorkflows(place.env)}.`)), width)),
      `  ${style.bold('Roles')}`,
      ...roles.flatMap(entry),
      ...hang('  ', style.dim('Chain them: /run researcher >> [writer, charter] >> editor TOPIC'), width),
    ];
  };
  context.conversation.transcript.add({ kind: 'custom', rows });
}

function placeOf({ app, conversation }: CommandContext): Place {
  return { folder: conversation.session.state.folder, env: app.loaded.env };
}
