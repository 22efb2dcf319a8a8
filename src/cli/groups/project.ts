import type { Command } from 'commander';
import { run } from '../action.js';

export function addProjectCommands(program: Command): void {
  program.commandsGroup('Running a project:');

  program
    .command('new <dir>')
    .description('make a SolidX project, with a private database unless DATABASE_URL is set')
    .action(
      run(async ([dir = ''], options) => (await import('../commands/new.js')).newCommand(dir, options)),
    );

  program
    .command('up')
    .description('build, seed and start the API, and prove each model by a real request')
    .action(run(async (_, options) => (await import('../commands/up.js')).upCommand(options)));

  program
    .command('down')
    .description('stop the API and the private database')
    .action(run(async () => (await import('../commands/down.js')).downCommand()));

  program
    .command('token')
    .description("print an access token for the API's administrator")
    .action(run(async () => (await import('../commands/token.js')).tokenCommand()));

  program
    .command('doctor')
    .description('check the settings, the model, the project and its database, with a remedy for each fault')
    .action(run(async (_, options) => (await import('../commands/doctor.js')).doctorCommand(options)));
}
