import { spawnSync } from 'node:child_process';
import { win32 } from 'node:path';

/**
 * Spawn options for a program that `signalTree` can end, with no terminal to prompt on.
 * On Windows, detaching would open a console and let it outlive Armature.
 */
export const AS_TREE = { detached: process.platform !== 'win32', windowsHide: true };

/** Signals a detached program and all that it started. Windows has no signals, so there they end at once. */
export function signalTree(pid: number, signal: NodeJS.Signals): void {
  if (process.platform === 'win32') {
    // By its whole path, since Windows would look in the project's folder first.
    const taskkill = win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    spawnSync(taskkill, ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
  } else sendSignal(-pid, signal);
}

/** Does nothing if it has gone. macOS refuses, with EPERM, a group that has gone but is not yet reaped. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'ESRCH' && !(code === 'EPERM' && pid < 0)) throw error;
  }
}
