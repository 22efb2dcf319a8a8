import { cpSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../src/config/paths.js';
import { armatureIn, CLI } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';

/** A user's shell in `cwd`, with the commands on the PATH as `npm link` leaves them. It stops at the first failure. */
export async function shellIn(cwd, script = undefined, variables = {}) {
  const bin = tempFolder();
  for (const name of ['armature', 'solidx-agent']) symlinkSync(CLI, join(bin, name));
  cpSync(packagePath('examples'), join(cwd, 'examples'), { recursive: true });
  const armature = await armatureIn(cwd, script, {
    env: { ...variables, PATH: [bin, process.env.PATH].join(delimiter) },
  });
  const shell = (lines) =>
    execa('bash', ['-eo', 'pipefail', '-c', lines], {
      cwd,
      env: armature.env,
      extendEnv: false,
      stdin: 'ignore',
    });
  return { ...armature, shell };
}
