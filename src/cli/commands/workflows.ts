import { homeWorkflows, type Place, YAML_ENDING } from '../../agents/workflows/files.js';
import type { Workflow } from '../../agents/workflows/parse.js';
import { findWorkflow, listWorkflows, workflowAt, workflowCall } from '../../agents/workflows/workflows.js';
import type { App } from '../../app/app.js';
import { InputError } from '../../runtime/errors.js';
import { planDiagram, planToMermaid } from '../../runtime/graph/mermaid.js';
import { plainText } from '../../runtime/text.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { runHeadless } from '../headless.js';
import { type CommonOptions, withApp } from '../options.js';
import { outputWidth } from '../output.js';
import { pipedInput } from '../piped-input.js';

export async function runCommand(name: string, rest: string[], options: CommonOptions): Promise<ExitStatus> {
  const words = [name, ...rest];
  const piped = await pipedInput();
  return withApp({ ...options, guided: true }, async (app) => {
    const { workflow, input } = named(words, app);
    const request = [input, piped].filter(Boolean).join('\n\n');
    if (!request && !workflow.description) {
      throw new InputError(
        'Give the input after the chain, each in quotes: armature run "researcher >> writer" "TOPIC".',
      );
    }
    const call = workflowCall(workflow, app.redact(request, app.folder));
    const session = app.newSession();
    return runHeadless(session, options, () => session.call(`/run ${words.join(' ')}`, call));
  });
}

export function workflowsCommand(
  name: string | undefined,
  options: CommonOptions & { mermaid?: boolean },
): Promise<ExitStatus> {
  return withApp(options, async (app) => {
    if (name === undefined) return list(placeOf(app), options);
    const { workflow } = named([name], app);
    if (options.json) console.log(JSON.stringify(workflow));
    else if (options.mermaid) console.log(planToMermaid(workflow.steps));
    else {
      const { drawFlowchart } = await import('../../ui/text/flowchart.js');
      console.log(drawFlowchart(planDiagram(workflow.steps), outputWidth()).join('\n'));
    }
    return EXIT.done;
  });
}

/** A path is one argument, whatever spaces it has. */
function named([first = '', ...rest]: string[], app: App): { workflow: Workflow; input: string } {
  if (YAML_ENDING.test(first) && !first.includes('>>'))
    return { workflow: workflowAt(first), input: rest.join(' ') };
  return findWorkflow([first, ...rest].join(' '), placeOf(app));
}

function list(place: Place, { json }: CommonOptions): ExitStatus {
  const all = listWorkflows(place);
  const entries = all.map((found) => {
    const lines = 'problem' in found ? found.problem.split('\n') : [found.description, found.chain];
    return [`${found.name}${found.inProject ? ' (project)' : ''}`, ...lines.filter(Boolean)].join('\n  ');
  });
  if (json) console.log(JSON.stringify(all));
  else
    console.log(
      plainText(entries.join('\n') || `There are no workflows. Save them in ${homeWorkflows(place.env)}.`),
    );
  return EXIT.done;
}

function placeOf({ folder, loaded }: App): Place {
  return { folder, env: loaded.env };
}
