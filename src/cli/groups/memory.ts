import { type Command, Option } from 'commander';
import { MEMORY_TYPES } from '../../memory/entry.js';
import { parseCount, run } from '../action.js';
import type { MemoryAction } from '../commands/memory.js';

export function addMemoryCommands(program: Command): void {
  const memory = program.command('memory').description('add, import, search, list and forget memories');
  const PROJECT_ONLY = ['--project', 'for this project only'] as const;
  memoryAction('add', '<text...>', 'remember something')
    .addOption(new Option('--type <type>', 'its kind (default: semantic)').choices(MEMORY_TYPES))
    .option(...PROJECT_ONLY);
  memoryAction('import', '<file>', 'read JSON lines of {text, type?, createdAt?}').option(...PROJECT_ONLY);
  memoryAction('search', '[query...]', 'find memories; with no query, for each line of stdin')
    .option('-k, --limit <count>', 'how many', parseCount, 10)
    .addOption(new Option('--by <ranking>', 'default: hybrid').choices(['hybrid', 'keyword', 'vector']));
  memoryAction('list', undefined, 'show memories, newest first')
    .option('-n, --limit <count>', 'how many', parseCount)
    .option('--all', "with other projects' too");
  memoryAction('forget', '[id...]', 'delete memories for good').option('--all', 'all of them; needs --yes');

  function memoryAction(name: MemoryAction, argument: string | undefined, description: string): Command {
    return memory
      .command([name, argument].join(' '))
      .description(description)
      .action(
        run(async (args, options) =>
          (await import('../commands/memory.js')).memoryCommand(name, args, options),
        ),
      );
  }
}
