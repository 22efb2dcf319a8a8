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

  program
    .command('sessions')
    .description('list stored sessions, newest first')
    .option('-n, --limit <count>', 'how many', parseCount, 30)
    .action(
      run<{ limit: number }>(async (_, options) =>
        (await import('../commands/sessions.js')).sessionsCommand(options),
      ),
    );
}
