import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

export const PEERS_FOLDER = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'armature-bench');
/** For `unshare`, before a command. Peers call home even with updates off, so they get a network with nothing but loopback. */
export const ISOLATED = ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const AGENTS = ['@mariozechner/pi-coding-agent@0.73.1', '@openai/codex@0.177.4'];

/** Installs them once, outside the repository and without running their scripts. Returns the folder. */
export async function installPeers(packages) {
  const folder = join(PEERS_FOLDER, packages.join('+').replaceAll('/', '-'));
  if (!existsSync(join(folder, 'node_modules/.package-lock.json'))) {
    await execa('npm', ['install', '--ignore-scripts', '--no-audit', '--prefix', folder, ...packages]);
  }
  return folder;
}

/** Returns the folder that has the commands `pi` and `codex`. */
export async function installAgents() {
  return join(await installPeers(AGENTS), 'node_modules/.bin');
}
