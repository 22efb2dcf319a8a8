import type { Command } from 'commander';
import { parseCount, run } from '../action.js';

export function addSessionCommands(program: Command): void {
  program.commandsGroup('Sessions:');

  program
    .command('approve <session>')
    .description('allow a waiting call, and carry on')
    .option('--request <id>', 'which one, if several wait (default: the oldest)')
    .action(
      run(async ([id = ''], options) =>
        (await import('../commands/answer.js')).answerCommand(id, { decision: 'allow' }, options),
      ),
    );

  program
    .command('reject <session>')
    .description('refuse a waiting call, and carry on')
    .option('--request <id>', 'which one, if several wait (default: the oldest)')
    .option('--reason <text>', 'tell the model why')
    .action(
      run<{ reason?: string }>(async ([id = ''], options) =>
        (await import('../commands/answer.js')).answerCommand(
          id,
          { decision: 'reject', reason: options.reason },
          options,
        ),
      ),
    );

  program
    .command('resume <session>')
    .description('carry on with a session that was cut short')
    .action(
      run(async ([id = ''], options) => (await import('../commands/answer.js')).resumeCommand(id, options)),
    );

  addStoreCommands(program.command('sessions').description('list, export, import, fork and delete sessions'));
}

function addStoreCommands(sessions: Command): void {
  const commands = (): Promise<typeof import('../commands/sessions.js')> => import('../commands/sessions.js');

  sessions
    .command('list', { isDefault: true })
    .description('list stored sessions, newest first (the default)')
    .option('-n, --limit <count>', 'how many', parseCount, 30)
    .action(run<{ limit: number }>(async (_, options) => (await commands()).listCommand(options)));

  sessions
    .command('export [session...]')
    .description('write sessions as JSON lines, with their long outputs')
    .option('--all', 'every session in the store')
    .option('-o, --output <file>', 'a new file, in place of stdout')
    .action(run(async (ids, options) => (await commands()).exportCommand(ids, options)));

  sessions
    .command('import <file>')
    .description('store the sessions of an export; - reads stdin')
    .action(run(async ([file = ''], options) => (await commands()).importCommand(file, options)));

  sessions
    .command('fork <session>')
    .description('start a new session with the history of this one')
    .option('--turn <number>', 'keep the history up to the end of this turn', parseCount)
    .action(run(async ([id = ''], options) => (await commands()).forkCommand(id, options)));

  sessions
    .command('delete <session...>')
    .description('erase sessions for good, given their whole ids')
    .action(run(async (ids, options) => (await commands()).deleteCommand(ids, options)));
}
