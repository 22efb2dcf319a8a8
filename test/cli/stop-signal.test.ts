import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/config/paths.js';
import { tempFolder } from '../support/temp.js';

test('the first signal lets a program tidy up, though it has since taken a lock; the second ends it', async () => {
  const program = join(tempFolder(), 'program.cjs');
  const contents = `const stopped = require('./src/cli/stop-signal.js').stopSignal();
    require('proper-lockfile');
    setInterval(() => {}, 1000);
    process.kill(process.pid, 'SIGTERM');
    stopped.then(() => setTimeout(() => process.stdout.write('tidied', () => process.kill(process.pid, 'SIGINT')), 50));`;
  await build({
    stdin: { contents, resolveDir: packagePath() },
    outfile: program,
    bundle: true,
    platform: 'node',
  });
  await expect(promisify(execFile)(process.execPath, [program])).rejects.toMatchObject({
    stdout: 'tidied',
    signal: 'SIGINT',
  });
});
