import { uptime } from 'node:os';

/** Process ids start again at each boot, so the boot is part of the identity. */
export interface ProcessId {
  pid: number;
  bootedAt: number;
}

// The boot time is worked out from the clock, which drifts and is corrected.
const SAME_BOOT_WITHIN_SECONDS = 60;

let known: { second: number; id: ProcessId } | undefined;

/** Asking the system reads a file, so that is done once a second at most. */
export function thisProcess(): ProcessId {
  const second = Math.round(Date.now() / 1000);
  if (known?.second !== second)
    known = { second, id: { pid: process.pid, bootedAt: Math.round(second - uptime()) } };
  return known.id;
}

export function isAlive({ pid, bootedAt }: ProcessId): boolean {
  if (Math.abs(bootedAt - thisProcess().bootedAt) > SAME_BOOT_WITHIN_SECONDS) return false;
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
