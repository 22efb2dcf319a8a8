import type { Command } from 'commander';
import { run } from '../action.js';

export function addWorkflowCommands(program: Command): void {
  const commands = (): Promise<typeof import('../commands/workflows.js')> =>
    import('../commands/workflows.js');

  program
    .command('run <workflow> [input...]')
    .description('run a saved workflow, a YAML file, or a chain such as "researcher >> writer"')
    .action(run(async (words, options) => (await commands()).runCommand(words, options)));

  program
    .command('workflows [workflow]')
    .description('list the saved workflows, or draw one')
    .option('--mermaid', 'print it as Mermaid')
    .action(
      run<{ mermaid?: boolean }>(async (words, options) =>
        (await commands()).workflowsCommand(words, options),
      ),
    );
}
