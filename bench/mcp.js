// From starting a stdio server to the answer to its first tools/list, against solidx-agent and the official example.
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa } from 'execa';
import { ISOLATED, PEERS_FOLDER } from './support/peers.js';
import { loadSources, root } from './support/sources.js';
import { median } from './support/statistics.js';

const RUNS = 5;
const ORIGINAL = 'solidx-ai-agent==0.2.9';
const venv = join(PEERS_FOLDER, ORIGINAL.replace('==', '-'));

export async function run() {
  const original = await installOriginal();
  const postgres = await (await loadSources(['test/support/postgres'])).corePostgres();
  const home = mkdtempSync(join(tmpdir(), 'armature-bench-'));
  const relay = await relayTo(postgres.url, home);
  try {
    await postgres.query('ALTER TABLE ss_user ADD email varchar');
    const env = {
      HOME: home,
      DATABASE_URL: relay.url,
      SOLIDX_API_KEY: (await postgres.addKey()).key,
      SOLIDX_PROJECT_ROOT: postgres.project.root,
      ANTHROPIC_API_KEY: 'dummy-key',
    };
    const everything = join(root, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');
    const servers = [
      [process.execPath, join(root, 'dist/cli.js'), 'mcp'],
      [process.execPath, everything, 'stdio'],
      ...(original ? [[original, 'mcp']] : []),
    ];
    const times = servers.map(() => []);
    for (let round = 0; round <= RUNS; round++) {
      for (const [index, command] of servers.entries()) times[index].push(await firstList(command, env));
    }
    // The first round fills the caches, Python's compiled files among them.
    const [ours, example, theirs] = times.map((samples) => median(samples.slice(1)));
    const row = (peerName, peer, target) => ({
      name: `MCP: first tools/list, against ${peerName}`,
      ours,
      peer,
      unit: 'ms',
      ratio: peer / ours,
      target,
    });
    return [
      ...(original ? [row('solidx-agent', theirs, 4)] : []),
      row('the everything server, which checks no key', example, original ? undefined : 1),
    ];
  } finally {
    relay.server.close();
    await postgres.close();
    rmSync(home, { recursive: true, force: true });
  }
}

async function installOriginal() {
  const program = join(venv, 'bin/solidx-agent');
  try {
    if (existsSync(program)) return program;
    await execa('python3', ['-m', 'venv', venv]);
    await execa(join(venv, 'bin/pip'), ['install', ORIGINAL]);
    return program;
  } catch (error) {
    console.log(`${ORIGINAL} could not be installed, so it is left out: ${error.shortMessage}`);
    return undefined;
  }
}

/** The database as a socket file, which a server can reach from its own network. */
async function relayTo(url, folder) {
  const { hostname, port, host } = new URL(url);
  const server = createServer((socket) =>
    pipeline(socket, connect(Number(port), hostname), socket, () => {}),
  );
  await once(server.listen(join(folder, '.s.PGSQL.5432')), 'listening');
  return { server, url: `${url.replace(host, '')}?host=${folder}` };
}

async function firstList(command, env) {
  const client = new Client({ name: 'bench', version: '1' });
  const args = [...ISOLATED, ...command];
  const start = performance.now();
  try {
    await client.connect(
      new StdioClientTransport({ command: 'unshare', args, env, cwd: '/', stderr: 'ignore' }),
    );
    const { tools } = await client.listTools();
    if (tools.length === 0) throw new Error(`${command.join(' ')} listed no tools.`);
    return performance.now() - start;
  } finally {
    await client.close();
  }
}
