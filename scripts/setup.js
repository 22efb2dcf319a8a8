// Runs before any dependency is installed, so it uses Node's own modules only.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const modifiedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command) {
  // Standard output belongs to the program that starts afterwards.
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// Native modules are compiled for one Node ABI, so another Node means another install.
const stampFile = 'node_modules/.armature-install';
const stamp = createHash('sha256')
  .update(readFileSync(join(root, 'package-lock.json')))
  .update(process.versions.modules)
  .digest('hex');

if (!existsSync(join(root, stampFile)) || readFileSync(join(root, stampFile), 'utf8') !== stamp) {
  console.error(
    'Installing dependencies. This happens once, and takes some minutes if SQLite has to be compiled.',
  );
  // The flags of an npm that runs this reach the next one, and the compilers are optional packages.
  const own = '--global=false --dry-run=false --include=dev --include=optional';
  run(`npm ci ${own} --no-audit --no-fund --loglevel=error`);
  writeFileSync(join(root, stampFile), stamp);
}

const sources = readdirSync(join(root, 'src'), { recursive: true }).map((file) => join('src', file));
const builtAt = modifiedAt('dist/cli.js');
if (
  [stampFile, 'scripts/build.js', 'scripts/licences.js', 'src', ...sources].some(
    (file) => modifiedAt(file) > builtAt,
  )
) {
  run('npm run --silent build');
}
