import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { held, refuseIfHeld } from './local-claims.js';
import { thisProcess } from './process-id.js';

const ATTEMPTS = 5;
const LONGEST_PAUSE_MS = 25;

/**
 * A process announces itself with an empty file, and holds the session if it then finds no other living process's.
 * So taking over from a dead one is no race. Two that announce at once both step back, for a random time.
 */
export async function claimIn(folder: string, sessionId: string): Promise<() => void> {
  const key = join(folder, sessionId);
  const { pid, bootedAt } = thisProcess();
  const own = `${sessionId}.${pid}.${bootedAt}`;
  const release = (): void => {
    held.delete(key);
    rmSync(join(folder, own), { force: true });
  };
  for (let attempt = 1; ; attempt++) {
    refuseIfHeld(sessionId, key, { pid, bootedAt });
    writeFileSync(join(folder, own), '');
    try {
      for (const name of readdirSync(folder)) {
        const [id, otherPid, otherBoot] = name.split('.');
        if (id !== sessionId || name === own) continue;
        refuseIfHeld(sessionId, key, { pid: Number(otherPid), bootedAt: Number(otherBoot) });
        rmSync(join(folder, name), { force: true });
      }
      held.add(key);
      return release;
    } catch (error) {
      release();
      if (attempt === ATTEMPTS) throw error;
      await sleep(Math.random() * LONGEST_PAUSE_MS);
    }
  }
}
