import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client as NewClient, StreamableHTTPClientTransport as NewHttp } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewStdio } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { trustInstalledCode } from '../../src/config/trust.js';
import { CLI } from './cli.js';
import { fixtureProject } from './project.js';
import { tempFolder } from './temp.js';

export const TOKEN = 'a-token-for-the-tests';
export const GENERATIONS = ['2025-11-25', '2026-07-28'];
export const WAYS = GENERATIONS.flatMap((generation) => ['stdio', 'http'].map((way) => [way, generation]));

/** The built program's MCP commands on a project, started in `/` as Claude Desktop does, with no model. */
export function mcpOn({ project = fixtureProject(), env: extra = {}, settings = {} } = {}) {
  const home = tempFolder();
  writeFileSync(join(home, 'settings.yaml'), JSON.stringify(settings));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ARMATURE_HOME: home,
    ARMATURE_TOKEN: TOKEN,
    SOLIDX_PROJECT_ROOT: project.root,
    ...extra,
  };
  trustInstalledCode(project.root, env);
  const run = (args, options = {}) =>
    execa(process.execPath, [CLI, ...args], { cwd: '/', env, extendEnv: false, reject: false, ...options });

  async function listen(args = [], command = 'mcp-remote') {
    const server = run([command, '--port', '0', ...args]);
    const stop = () => {
      server.kill();
      return server;
    };
    onTestFinished(stop);
    const failed = server.then(({ stderr }) => [stderr]);
    const [said] = await Promise.race([once(server.stdout, 'data'), failed]);
    const url = /http:\/\/[\w.:/-]+\w/.exec(String(said))?.[0];
    if (!url) throw new Error(String(said));
    return { url, stop };
  }

  /** An official client. With `person`, it can show forms, and that function fills them in. */
  async function connect(way, generation, { person = undefined, url = undefined, key = undefined } = {}) {
    const isNew = generation === GENERATIONS[1];
    const client = new (isNew ? NewClient : OldClient)(
      { name: 'test', version: '1' },
      {
        capabilities: person ? { elicitation: { form: {} } } : {},
        versionNegotiation: { mode: { pin: generation } },
      },
    );
    if (person) {
      client.setRequestHandler(isNew ? 'elicitation/create' : ElicitRequestSchema, ({ params }) =>
        person(params),
      );
    }
    const headers = key ? { 'solidx-api-key': key } : { authorization: `Bearer ${TOKEN}` };
    const stdio = { command: process.execPath, args: [CLI, 'mcp'], cwd: '/', env, stderr: 'ignore' };
    await client.connect(
      way === 'stdio'
        ? new (isNew ? NewStdio : OldStdio)(stdio)
        : new (isNew ? NewHttp : OldHttp)(new URL(url ?? (await listen()).url), { requestInit: { headers } }),
    );
    onTestFinished(() => client.close());
    const call = async (name, args = {}, options = undefined) => {
      const params = { name, arguments: args };
      const result = await (isNew
        ? client.callTool(params, options)
        : client.callTool(params, undefined, options));
      return { text: result.content[0].text, isError: result.isError };
    };
    return { client, call };
  }

  return { project, home, run, listen, connect };
}

/** One request as curl sends it. */
export function post(url, message, headers = { authorization: `Bearer ${TOKEN}` }) {
  const body = typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', id: 1, ...message });
  return fetch(url, { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body });
}

export const leadWith = (...fields) => ({ module: 'crm', models: [{ name: 'lead', fields }] });

/** The id under which a call waits. */
export const waitingId = ({ text }) => /armature approve ([\w-]+)/.exec(text)?.[1];
