import { type Command, Option } from 'commander';
import { MEMORY_TYPES } from '../../memory/entry.js';
import { add, collect, parseCount, parseMountPath, parsePort } from '../action.js';

const BY_DEFAULT = { isDefault: true };

/** In the order of --help. */
export function addCommands(program: Command): void {
  addRunning(program.commandsGroup('Running a project:'));
  addChanging(program.commandsGroup('Changing it, with no model:'));
  addSessions(program.commandsGroup('Sessions:'));
  addPolicy(program.commandsGroup('Policy:'));
  addServing(program.commandsGroup('Serving:'));
  addMore(program.commandsGroup('More:').helpCommand(true));
}

function addRunning(program: Command): void {
  add(
    program,
    'new <dir>',
    'make a SolidX project, with a private database unless DATABASE_URL is set',
    () => import('./new.js'),
  );
  add(
    program,
    'up',
    'build, seed and start the API, and prove each model by a real request',
    () => import('./up.js'),
  );
  add(program, 'down', 'stop the API and the private database', () => import('./down.js'));
  add(program, 'token', "print an access token for the API's administrator", () => import('./token.js'));
  add(program, 'doctor', 'check the set-up, and give a remedy for each fault', () => import('./doctor.js'));
}

function addChanging(program: Command): void {
  add(program, 'apply <file>', 'apply a blueprint (YAML or JSON)', () => import('./apply.js'))
    .option('--dry-run', 'show the change and write nothing')
    .option('--up', 'then build, seed and start the project');
  add(program, 'undo', 'take back the last change or edit, with its data', () => import('./undo.js')).option(
    '--dry-run',
    'show what that would do and write nothing',
  );
  add(program, 'check [path]', 'find faults in a project, a module or a file', () => import('./check.js'))
    .option('--fix', 'repair the unambiguous ones')
    .option('--dry-run', 'with --fix, show the repairs and write nothing');
  add(
    program,
    'schema [module-or-model]',
    'draw the models and their relations',
    () => import('./schema.js'),
  ).option('--mermaid', 'print a Mermaid erDiagram');
  add(program, 'draft <file>', 'print a blueprint for a CSV or xlsx file', () => import('./draft.js'))
    .option('--module <name>', 'the module to put the model in')
    .option('--model <name>', "the model's name (default: from the file's)")
    .option('--sheet <name>', 'which sheet of a workbook');
  add(program, 'import <file>', 'load a CSV or xlsx file into the running app', () => import('./import.js'))
    .requiredOption('--model <name>', 'the model to load its rows into')
    .option('--sheet <name>', 'which sheet of a workbook')
    .option('--map <column=field>', 'pair a column with a field; repeatable', collect)
    .addOption(new Option('--dates <order>', 'how to read 01/02/2024').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal <mark>', 'how to read 1.234').choices(['point', 'comma']))
    .option('--dry-run', 'show the preview and load nothing');
}

function addSessions(program: Command): void {
  const request = ['--request <id>', 'which one, if several wait (default: the oldest)'] as const;
  add(program, 'approve <session>', 'allow a waiting call, and carry on', () => import('./answer.js')).option(
    ...request,
  );
  add(program, 'reject <session>', 'refuse a waiting call, and carry on', () => import('./answer.js'))
    .option(...request)
    .option('--reason <text>', 'tell the model why');
  add(program, 'resume <session>', 'carry on with a session that was cut short', () => import('./answer.js'));

  const sessions = program.command('sessions').description('list, export, import, fork and delete sessions');
  const load = (): Promise<typeof import('./sessions.js')> => import('./sessions.js');
  add(sessions, 'list', 'list stored sessions, newest first (the default)', load, BY_DEFAULT).option(
    '-n, --limit <count>',
    'how many',
    parseCount,
    30,
  );
  add(sessions, 'export [session...]', 'write sessions as JSON lines, with their long outputs', load)
    .option('--all', 'every session in the store')
    .option('-o, --output <file>', 'a new file, in place of stdout');
  add(sessions, 'import <file>', 'store the sessions of an export; - reads stdin', load);
  add(sessions, 'fork <session>', 'start a new session with the history of this one', load).option(
    '--turn <number>',
    'keep the history up to the end of this turn',
    parseCount,
  );
  add(sessions, 'delete <session...>', 'erase sessions for good, given their whole ids', load);
}

function addPolicy(program: Command): void {
  const policy = program.command('policy').description('list, remove and try out the rules');
  add(
    policy,
    'list',
    "list the saved rules and the project's (the default)",
    () => import('./policy.js'),
    BY_DEFAULT,
  );
  add(policy, 'remove <number>', 'remove a rule from its file', () => import('./policy.js'));
  add(policy, 'explain <line>', 'say what would happen to a quoted shell line', () => import('./policy.js'));

  add(program, 'audit [session]', 'list decisions, and who made each', () => import('./audit.js'))
    .option('--tool <name>', 'only this tool; * at the end stands for any rest')
    .option('--decision <kind>', 'allowed, refused, asked, approved, rejected, edited or revoked')
    .option('--since <when>', 'a date, a date and time, or an age such as 30m, 12h or 7d')
    .option(
      '-n, --limit <count>',
      'how many of the latest (default: 100; all with a session or --since)',
      parseCount,
    );

  const trust = program.command('trust').description("review, trust or distrust this project's own files");
  add(
    trust,
    'show',
    'show what is trusted, and the content of what is not (the default)',
    () => import('./trust.js'),
    BY_DEFAULT,
  );
  add(trust, 'grant', 'trust all of it, exactly as it is now', () => import('./trust.js'));
  add(trust, 'revoke', 'withdraw all trust in this project', () => import('./trust.js'));
}

function addServing(program: Command): void {
  add(
    program,
    'serve',
    'serve Studio, and the agent over WebSocket, REST and MCP',
    () => import('./serve.js'),
  )
    .option('-p, --port <port>', 'the port to listen on (default: server.port, 8765)', parsePort)
    .option('-H, --host <host>', 'the address to listen on (default: server.host, 127.0.0.1)');
  add(program, 'mcp', 'serve the SolidX tools to an MCP client, over stdio', () => import('./mcp.js'))
    .option('--file-logs', "keep the server's messages in the log file too (default)")
    .option('--no-file-logs', 'write them to stderr only');
  add(
    program,
    'mcp-remote',
    'serve the SolidX tools to MCP clients, over HTTP',
    () => import('./mcp-remote.js'),
  )
    .option('-H, --host <address>', 'where to listen', '127.0.0.1')
    .option('-p, --port <port>', '0 takes any free one', parsePort, 9000)
    .option('--mount-path <path>', "the endpoint's path", parseMountPath, '/mcp');
}

function addMore(program: Command): void {
  add(
    program,
    'run <workflow> [input...]',
    'run a saved workflow, a YAML file, or a chain such as "researcher >> writer"',
    () => import('./workflows.js'),
  );
  add(
    program,
    'workflows [workflow]',
    'list the saved workflows, or draw one',
    () => import('./workflows.js'),
  ).option('--mermaid', 'print it as Mermaid');

  const memory = program.command('memory').description('add, import, search, list and forget memories');
  const load = (): Promise<typeof import('./memory.js')> => import('./memory.js');
  const projectOnly = ['--project', 'for this project only'] as const;
  add(memory, 'add <text...>', 'remember something', load)
    .addOption(new Option('--type <type>', 'its kind (default: semantic)').choices(MEMORY_TYPES))
    .option(...projectOnly);
  add(memory, 'import <file>', 'read JSON lines of {text, type?, createdAt?}', load).option(...projectOnly);
  add(memory, 'search [query...]', 'find memories; with no query, for each line of stdin', load)
    .option('-k, --limit <count>', 'how many', parseCount, 10)
    .addOption(new Option('--by <ranking>', 'default: hybrid').choices(['hybrid', 'keyword', 'vector']));
  add(memory, 'list', 'show memories, newest first', load)
    .option('-n, --limit <count>', 'how many', parseCount)
    .option('--all', "with other projects' too");
  add(memory, 'forget [id...]', 'delete memories for good', load).option('--all', 'all of them; needs --yes');
}
