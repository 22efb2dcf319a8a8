#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { InputError, messageOf } from '../runtime/errors.js';
import { plainText } from '../runtime/text.js';
import { addCommands } from './commands/index.js';
import type { ReopenOptions } from './commands/task.js';
import { EXIT, type ExitStatus } from './exit.js';
import type { CommonOptions } from './options.js';

const LOG_LEVELS: Record<string, CommonOptions['logLevel']> = {
  debug: 'debug',
  info: 'info',
  warn: 'warning',
  warning: 'warning',
  error: 'error',
  critical: 'error',
};

const FOR_ANY_COMMAND = ['config', 'log-level', 'yes', 'json'];

const program: Command = new Command('armature')
  .description('Describe a SolidX app or a change to one, read one diff, approve it, and have it running.')
  .version(manifest.version)
  .option('-c, --config <file>', 'use this settings file')
  .option('-l, --log-level <level>', 'debug, info, warning or error', parseLogLevel, 'info')
  .option('-y, --yes', 'ask only before losing data (mode yolo)')
  .option('--json', 'print JSON; for a task, one event a line')
  .configureHelp({
    showGlobalOptions: true,
    visibleGlobalOptions: (command) =>
      command.parent ? program.options.filter((option) => FOR_ANY_COMMAND.includes(option.name())) : [],
    subcommandTerm: (command) =>
      [
        command.name(),
        ...command.registeredArguments.flatMap((each) => (each.required ? `<${each.name()}>` : [])),
      ].join(' '),
  })
  .showHelpAfterError('A task goes in quotes. "armature --help" lists the commands.')
  .exitOverride();

program
  .argument('[task]', 'do this without the chat; piped input is added to it')
  .option('-i, --interactive', 'open the chat, which is the default with no task')
  .addOption(new Option('--continue', "reopen this project's latest session").conflicts('resume'))
  .option('--resume <id>', 'reopen a session')
  .addOption(new Option('-m, --mode <mode>', 'how tools run').choices(['native']).hideHelp())
  .action(async (task, options) => {
    process.exitCode = await chatOrTask(task, options);
  });

addCommands(program);
pointToOwnHelp(program, program.name());

async function chatOrTask(
  task: string | undefined,
  options: CommonOptions & ReopenOptions & { interactive?: boolean },
): Promise<ExitStatus> {
  const wantsChat = options.interactive || (task === undefined && process.stdin.isTTY && !options.json);
  if (wantsChat) return (await import('./commands/chat.js')).chatCommand(task, options);
  const { refuseMistypedCommand, taskCommand } = await import('./commands/task.js');
  const commands = program.commands.map((command) => command.name());
  refuseMistypedCommand(task, commands, options);
  return taskCommand(task, options);
}

function pointToOwnHelp(parent: Command, path: string): void {
  for (const command of parent.commands) {
    const words = `${path} ${command.name()}`;
    pointToOwnHelp(command.showHelpAfterError(`"${words} --help" says what it takes.`), words);
  }
}

function parseLogLevel(value: string): CommonOptions['logLevel'] {
  const level = LOG_LEVELS[value.toLowerCase()];
  if (!level) throw new InvalidArgumentError('Use debug, info, warning or error.');
  return level;
}

// A reader such as `head` may leave early; the work goes on and is recorded all the same.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  } else {
    const debugging = program.opts<CommonOptions>().logLevel === 'debug' && error instanceof Error;
    console.error(plainText(debugging ? String(error.stack) : messageOf(error)));
    process.exitCode = error instanceof InputError ? EXIT.badInput : EXIT.failed;
  }
}
