import './setup.js';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

const isLinked = () => process.env.PATH.split(delimiter).some((bin) => existsSync(join(bin, 'armature')));

// Messages name the command. This comes last, since the chat would hide it.
process.once('exit', () => {
  if (!process.stderr.isTTY || isLinked()) return;
  console.error(`\nTo have "armature" as a command, run "npm link" in ${dirname(import.meta.dirname)}.`);
});

// npm runs scripts in the checkout; the user means the folder they typed the command in.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../dist/cli.js');
