// npm runs this before it packs or links the package, and so in an install from git, but also after
// every `npm ci`, which needs nothing. Only in the former does it say where the package came from.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;
const isWanted = env.npm_package_resolved !== undefined;
// An `npm ci` that this starts must not start it again.
delete env.npm_package_resolved;

const isInClone = env._PACOTE_NO_PREPARE_ !== undefined;
if (isInClone && env.npm_config_global === 'true' && env.npm_config_install_links !== 'true') {
  console.error(
    'Add --install-links to this command: without it, npm links to a clone that it then deletes.',
  );
  process.exit(1);
}

if (isWanted) {
  const canBuild = existsSync(join(import.meta.dirname, '../node_modules/esbuild'));
  await import(canBuild ? './build.js' : './setup.js');
}
