// Runs every benchmark in this folder, or those named on the command line, and fails if one misses its target.
import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { rounded, table } from './support/table.js';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, runs: { type: 'string' }, profile: { type: 'string' } },
});
const namesIn = (folder) =>
  readdirSync(join(import.meta.dirname, folder))
    .filter((file) => file.endsWith('.js') && file !== 'run.js')
    .map((file) => basename(file, '.js'));
const parts = namesIn('.');
const all = [...parts, ...namesIn('features').map((name) => `features/${name}`)];
const chosen = positionals.length > 0 ? positionals : parts;
const unknown = chosen.filter((name) => !all.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(', ')}. These exist: ${all.join(', ')}.`);
  process.exit(2);
}

// Benchmarks run our code in this process too, and none may write in the developer's ~/.armature.
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'armature-bench-')));
process.env.ARMATURE_HOME = join(scratch, 'home');
process.once('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));

const rows = [];
for (const part of new Set(chosen.map((name) => name.split('/')[0]))) {
  const files = all.filter(
    (name) => name.startsWith(`${part}/`) && (chosen.includes(part) || chosen.includes(name)),
  );
  rows.push(...(await (await import(`./${part}.js`)).run({ ...values, files, scratch })));
}

// A ratio is the peer's figure over ours, so higher is better; a target is the least ratio that will do.
const missed = rows.filter(({ ratio, target }) => ratio < target);
console.log(`\nNode ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}\n`);
const lines = rows.map((row) => {
  const { name, ours, peer, unit, ratio, target } = row;
  const goal = `${rounded(target)}${missed.includes(row) ? ' (missed)' : ''}`;
  return [name, rounded(ours), rounded(peer), unit, rounded(ratio), goal];
});
console.log(table(['Measure', 'Armature', 'Peer', 'Unit', 'Peer ÷ Armature', 'Target'], lines));
process.exitCode = missed.length > 0 ? 1 : 0;
