import type { Command } from 'commander';
import { parseCount, run } from '../action.js';
import type { AuditOptions } from '../commands/audit.js';

export function addPolicyCommands(program: Command): void {
  program.commandsGroup('Policy:');

  const policy = program.command('policy').description('list, remove and try out the rules');
  const policyCommands = (): Promise<typeof import('../commands/policy.js')> =>
    import('../commands/policy.js');
  policy
    .command('list', { isDefault: true })
    .description("list the saved rules and the project's (the default)")
    .action(run(async (_, options) => (await policyCommands()).listCommand(options)));
  policy
    .command('remove <number>')
    .description('remove a rule from its file')
    .action(run(async ([number = ''], options) => (await policyCommands()).removeCommand(number, options)));
  policy
    .command('explain <line>')
    .description('say what would happen to a line of shell, given in quotes')
    .action(run(async ([line = ''], options) => (await policyCommands()).explainLine(line, options)));

  program
    .command('audit [session]')
    .description('list decisions, and who made each')
    .option('--tool <name>', 'only this tool; * at the end stands for any rest')
    .option('--decision <kind>', 'allowed, refused, asked, approved, rejected, edited or revoked')
    .option('--since <when>', 'a date, a date and time, or an age such as 30m, 12h or 7d')
    .option(
      '-n, --limit <count>',
      'how many of the latest (default: 100; all with a session or --since)',
      parseCount,
    )
    .action(
      run<AuditOptions>(async ([id], options) =>
        (await import('../commands/audit.js')).auditCommand(id, options),
      ),
    );

  const trust = program.command('trust').description("review, trust or distrust this project's own files");
  const trustCommands = (): Promise<typeof import('../commands/trust.js')> => import('../commands/trust.js');
  trust
    .command('show', { isDefault: true })
    .description('show what is trusted, and the content of what is not (the default)')
    .action(run(async (_, options) => (await trustCommands()).showCommand(options)));
  trust
    .command('grant')
    .description('trust all of it, exactly as it is now')
    .action(run(async (_, options) => (await trustCommands()).grantCommand(options)));
  trust
    .command('revoke')
    .description('withdraw all trust in this project')
    .action(run(async (_, options) => (await trustCommands()).revokeCommand(options)));
}
