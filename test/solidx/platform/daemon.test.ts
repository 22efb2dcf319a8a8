import { spawn } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { packagePath } from '../../../src/config/paths.js';
import { withLock } from '../../../src/solidx/lock.js';
import { commandLineOf, isRunning, startDaemon, stopDaemon } from '../../../src/solidx/platform/daemon.js';
import { freePort } from '../../../src/solidx/platform/ports.js';
import { causeIn, runProgram } from '../../../src/solidx/platform/program.js';
import { readRecord, statePath, writeRecord } from '../../../src/solidx/platform/state.js';
import { bareProject } from './fixtures.js';

const IDLE = 'setInterval(() => {}, 1000)';

function node(script, isReady = async () => true) {
  return { command: process.execPath, args: (mark) => ['-e', script, mark], isReady };
}

describe('servers that outlive Armature', () => {
  it('starts and stops one, and hides its state from git', async () => {
    const project = bareProject();
    expect(await startDaemon(project, 'api', node(IDLE))).toBe(true);
    expect(isRunning(project, 'api')).toBe(true);
    expect(await stopDaemon(project, 'api')).toBe(true);
    expect(await stopDaemon(project, 'api')).toBe(false);
    expect(readFileSync(join(project.root, '.armature/.gitignore'), 'utf8')).toMatch(/^\/\*\n/);
  });

  it('notices one that ends before it is ready', async () => {
    const spec = node('process.exit(3)', async () => false);
    expect(await startDaemon(bareProject(), 'api', spec)).toBe(false);
  });

  it('leaves alone a program that has taken over the pid', async () => {
    const project = bareProject();
    await startDaemon(project, 'api', node(IDLE));
    await stopDaemon(project, 'api');
    const other = spawn(process.execPath, ['-e', IDLE], { detached: true });
    onTestFinished(() => void other.kill());
    writeRecord(project, 'api', { ...readRecord(project, 'api'), pid: other.pid });
    expect(await stopDaemon(project, 'api')).toBe(false);
    expect(commandLineOf(other.pid)).toContain('setInterval');
  });

  it("does not let a copy of the project stop the original's", async () => {
    const [original, copy] = [bareProject(), bareProject()];
    await startDaemon(original, 'api', node(IDLE));
    cpSync(original.root, copy.root, { recursive: true });
    expect(await stopDaemon(copy, 'api')).toBe(false);
    expect(isRunning(original, 'api')).toBe(true);
  });

  it('binds to loopback an app that names only its port', async () => {
    const script = `const server = require('http').createServer();
      server.listen(process.env.PORT, () => { console.log(server.address().address); server.close(); })`;
    const { output } = await runProgram(
      process.execPath,
      ['--require', packagePath('templates', 'loopback.cjs'), '-e', script],
      { env: { PORT: `${await freePort()}` } },
    );
    expect(output).toBe('127.0.0.1');
  });
});

describe('programs', () => {
  it('are cancelled along with their children', async () => {
    const controller = new AbortController();
    let grandchild = 0;
    const running = runProgram('sh', ['-c', 'sleep 60 & echo $!; wait'], {
      signal: controller.signal,
      onLine: (line) => {
        grandchild = Number(line);
        controller.abort();
      },
    });
    await expect(running).rejects.toMatchObject({ name: 'AbortError' });
    expect(grandchild).toBeGreaterThan(0);
    await expect.poll(() => commandLineOf(grandchild)).toBe('');
  });

  it('say so when they are missing', async () => {
    expect(await runProgram('armature-no-such-program', [], {})).toEqual({
      ok: false,
      output: expect.stringContaining('could not be run'),
    });
  });

  it('have their failure cut down to its cause', () => {
    const output = [
      'banner',
      '\x1b[31mError: no table\x1b[0m',
      '    at run (a.js:1:1)',
      ...Array(40).fill('more'),
    ];
    const lines = causeIn(output.join('\n')).split('\n');
    expect([lines[0], lines[1], lines.at(-1)]).toEqual([
      '  Error: no table',
      '  more',
      '  … and 11 more lines',
    ]);
  });
});

it('runs the holders of a lock one after another', async () => {
  const path = statePath(bareProject(), 'up');
  const events = [];
  const work = async () => {
    events.push('in');
    await new Promise((resolve) => setTimeout(resolve, 50));
    events.push('out');
  };
  await Promise.all([withLock(path, {}, work), withLock(path, {}, work)]);
  expect(events).toEqual(['in', 'out', 'in', 'out']);
});
