import { posix, win32 } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { pathInside, slashed } from '../../src/config/paths.js';
import { sendSignal, signalTree } from '../../src/runtime/processes.js';
import { runProgram } from '../../src/solidx/platform/program.js';
import { findBash, gitBashPlaces } from '../../src/tools/bash/shell.js';

function pretendWindows() {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => platform.mockRestore());
}

it.each([
  ['C:\\app\\solid-api\\a.ts', 'solid-api/a.ts'],
  ['c:/APP/a.ts', 'a.ts'],
  ['C:\\app\\', ''],
  ['C:\\app\\..dots', '..dots'],
  ['C:\\app2\\a.ts', undefined],
  ['C:\\app\\..', undefined],
  ['D:\\app\\a.ts', undefined],
  ['\\\\server\\share\\app\\a.ts', undefined],
])('on Windows, %s is %j inside C:\\app', (path, inner) => {
  expect(pathInside('C:\\app', path, win32)).toBe(inner);
});

it('takes a backslash for a separator only on Windows', () => {
  expect(slashed('C:\\app\\a.ts', win32)).toBe('C:/app/a.ts');
  expect(pathInside('/app', '/app/..\\a.ts', posix)).toBe('..\\a.ts');
});

it("looks for Git's bash, never WSL's or one in the project", () => {
  const PATH = 'C:\\Windows\\System32;cmd;D:\\Tools\\Git\\CMD\\;';
  expect(gitBashPlaces({ PATH, ProgramFiles: 'C:\\Program Files' })).toEqual([
    'D:\\Tools\\Git\\bin\\bash.exe',
    'C:\\Program Files\\Git\\bin\\bash.exe',
  ]);
});

it('says what cannot run on Windows, and what to do', async () => {
  pretendWindows();
  expect(findBash).toThrow('Install Git for Windows');
  await expect(runProgram('npm', ['--version'], {})).rejects.toThrow('Run it in WSL');
});

it('takes a refusal to signal a group, as macOS gives for one that has ended, for its end', () => {
  const kill = vi.spyOn(process, 'kill').mockImplementation(() => {
    throw Object.assign(new Error('kill EPERM'), { code: 'EPERM' });
  });
  onTestFinished(() => kill.mockRestore());
  signalTree(4321, 'SIGKILL');
  expect(kill).toHaveBeenCalledWith(-4321, 'SIGKILL');
  expect(() => sendSignal(4321, 'SIGINT')).toThrow('EPERM');
});
