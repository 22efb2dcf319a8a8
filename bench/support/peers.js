import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

/** Installs them once, outside the repository and without running their scripts. Returns the folder. */
export async function installPeers(packages) {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const folder = join(cache, 'armature-bench', packages.join('+').replaceAll('/', '-'));
  if (!existsSync(join(folder, 'node_modules/.package-lock.json'))) {
    await execa('npm', ['install', '--ignore-scripts', '--no-audit', '--prefix', folder, ...packages]);
  }
  return folder;
}
