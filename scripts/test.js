import './setup.js';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

// The slow and live tests take many minutes, so they run in CI and when files or a project are named.
const chosen = process.argv.slice(2);
const args = chosen.length > 0 || process.env.CI ? chosen : ['--project', 'everyday'];
const vitest = join(import.meta.dirname, '../node_modules/vitest/vitest.mjs');
process.exitCode = spawnSync(process.execPath, [vitest, 'run', ...args], { stdio: 'inherit' }).status ?? 1;
