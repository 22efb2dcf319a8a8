import type { McpServer } from '../../mcp/server.js';
import { InputError } from '../../runtime/errors.js';
import { counted, oneLine } from '../../runtime/text.js';
import { Picker } from '../components/picker.js';
import { style } from '../text/style.js';
import type { Command, CommandContext } from './command.js';

const NAMES_SHOWN = 30;
const WARNINGS_SHOWN = 10;
const SUMMARY_LENGTH = 100;

export const mcp: Command = {
  name: 'mcp',
  argument: '[SERVER | reconnect [SERVER]]',
  choices: [{ text: 'reconnect', note: 'Start the servers afresh' }],
  summary: "Show each MCP server's state and tools",
  async run(context, argument) {
    const { app, conversation, print } = context;
    const { folder } = conversation.session.state;
    const [, reconnect, name] = /^(reconnect(?:\s+|$))?(.*)$/is.exec(argument.trim()) ?? [];
    const all = app.mcp.in(folder);
    const chosen = all.filter((server) => !name || server.name.toLowerCase() === name.toLowerCase());
    if (all.length === 0)
      return conversation.notice(`No MCP server is on. Add one under mcp_servers in ${app.loaded.file}.`);
    if (chosen.length === 0)
      throw new InputError(
        `There is no MCP server "${name}". Yours are: ${all.map((each) => each.name).join(', ')}.`,
      );

    if (reconnect) {
      conversation.notice(`Connecting to ${chosen.map((server) => server.name).join(', ')}…`);
      await Promise.all(chosen.map((server) => server.reconnect()));
    }
    for (const server of chosen) if (server.state.status === 'idle') void server.connect();
    const named = name && !reconnect ? chosen[0] : undefined;
    print(app.redact(chosen.map((server) => describe(server, server === named)).join('\n\n'), folder));
    if (named && named.tools.length > NAMES_SHOWN) await browse(context, named);
  },
};

/** More tools than a transcript can show are searched instead. */
function browse(
  { app, conversation, openView, print }: CommandContext,
  { name, tools }: McpServer,
): Promise<void> {
  const masked = (text: string): string => app.redact(text, conversation.session.state.folder);
  const options = tools.map((tool) => ({
    label: masked(tool.ownName),
    note: masked(tool.description),
    value: tool,
  }));
  return openView((close) => {
    const show = (tool: (typeof tools)[number]): void => {
      print(masked(`\`${tool.name}\`  \n${literal(tool.description)}`));
      close();
    };
    const heading = `  ${style.bold(oneLine(name))}   ${style.dim(counted(tools.length, 'tool'))}`;
    return (
      <Picker
        heading={[heading]}
        options={options}
        actions={[['enter', 'read', show]]}
        back={['close', close]}
      />
    );
  });
}

/** Connects, in the background, the servers that have not been tried, and tells of those that fail. */
export function connectServers({ app, conversation }: CommandContext): void {
  for (const server of app.mcp.in(conversation.session.state.folder)) {
    if (server.state.status !== 'idle') continue;
    void server.connect().then(() => {
      const { name, state } = server;
      if (state.status === 'failed')
        conversation.notice(`MCP server ${name} failed. ${state.reason}`, 'warning');
    });
  }
}

function describe({ name, settings, state, tools }: McpServer, inFull: boolean): string {
  // Arguments and the rest of an address may hold a key.
  const where = settings.url ? new URL(settings.url).host : 'stdio';
  const heading = `- **${literal(name)}** · ${literal(where)}${settings.trusted ? ' · trusted' : ''}`;
  if (state.status === 'failed') return `${heading} · failed\n  ${literal(state.reason)}`;
  if (state.status !== 'connected') return `${heading} · connecting`;

  const { revision = '', catalog } = state.link;
  const warnings = catalog.warnings.slice(0, inFull ? undefined : WARNINGS_SHOWN);
  const isLong = tools.length > NAMES_SHOWN;
  const names = tools.slice(0, NAMES_SHOWN).map(({ ownName }) => literal(ownName));
  const listed = inFull
    ? (isLong ? [] : tools).map(
        (tool) => `- \`${tool.name}\` ${literal(oneLine(tool.description, SUMMARY_LENGTH))}`,
      )
    : [[...names, ...(isLong ? [`… (/mcp ${literal(name)} searches them)`] : [])].join(', ')];
  return [
    `${heading} · connected · ${literal(revision)} · ${counted(tools.length, 'tool')}`,
    ...warnings.map((warning) => `Warning: ${literal(warning)}`),
    ...listed,
  ].join('  \n  ');
}

/** So that a server's words are not read as Markdown. */
function literal(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, '\\$&');
}
