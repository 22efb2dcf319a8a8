import { type Command, Option } from 'commander';
import { collect, run } from '../action.js';

export function addChangeCommands(program: Command): void {
  program.commandsGroup('Changing it, with no model:');

  program
    .command('apply <file>')
    .description('apply a blueprint (YAML or JSON)')
    .option('--dry-run', 'show the change and write nothing')
    .option('--up', 'then build, seed and start the project')
    .action(
      run(async ([file = ''], options) => (await import('../commands/apply.js')).applyCommand(file, options)),
    );

  program
    .command('undo')
    .description('take back the last change or edit, and restore the values that it set aside')
    .option('--dry-run', 'show what that would do and write nothing')
    .action(run(async (_, options) => (await import('../commands/undo.js')).undoCommand(options)));

  program
    .command('check [path]')
    .description("find the faults of a project, a module's folder or one metadata file")
    .option('--fix', 'repair the unambiguous ones')
    .option('--dry-run', 'with --fix, show the repairs and write nothing')
    .action(
      run(async ([path], options) => (await import('../commands/check.js')).checkCommand(path, options)),
    );

  program
    .command('schema [module-or-model]')
    .description('draw the models and their relations')
    .option('--mermaid', 'print a Mermaid erDiagram')
    .action(
      run(async ([name], options) => (await import('../commands/schema.js')).schemaCommand(name, options)),
    );

  program
    .command('draft <file>')
    .description('print a blueprint for the columns of a CSV or xlsx file')
    .option('--module <name>', 'the module to put the model in')
    .option('--model <name>', "the model's name (default: from the file's)")
    .option('--sheet <name>', 'which sheet of a workbook')
    .action(
      run(async ([file = ''], options) => (await import('../commands/draft.js')).draftCommand(file, options)),
    );

  program
    .command('import <file>')
    .description('load the rows of a CSV or xlsx file through the running API')
    .requiredOption('--model <name>', 'the model to load them into')
    .option('--sheet <name>', 'which sheet of a workbook')
    .option('--map <column=field>', 'pair a column with a field; repeatable', collect)
    .addOption(new Option('--dates <order>', 'how to read 01/02/2024').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal <mark>', 'how to read 1.234').choices(['point', 'comma']))
    .option('--dry-run', 'show the preview and load nothing')
    .action(
      run(async ([file = ''], options) =>
        (await import('../commands/import.js')).importCommand(file, options),
      ),
    );
}
