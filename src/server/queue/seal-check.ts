import { createHmac } from 'node:crypto';
import { hostname } from 'node:os';
import { armatureHome } from '../../config/paths.js';
import { sealKey } from '../../config/seal-key.js';
import { messageOf } from '../../runtime/errors.js';
import type { Board } from './board.js';

/**
 * Has this server, and each that is up, say so if their seal keys differ.
 * Nothing is stored, so a key can be changed by restarting the servers.
 */
export async function compareSealKeys(
  board: Board,
  env: NodeJS.ProcessEnv,
  tell: (message: string) => void,
): Promise<void> {
  let key: Buffer | string;
  try {
    key = sealKey(armatureHome(env), env.ARMATURE_SEAL_KEY)();
  } catch (error) {
    return tell(messageOf(error));
  }
  const own = {
    host: hostname(),
    fingerprint: createHmac('sha256', key).update('fingerprint').digest('hex'),
  };
  await board.listen('seal', '', ({ host, fingerprint, isNew }) => {
    if (fingerprint === own.fingerprint) return;
    tell(
      `A server on ${host} has another seal key, so a call that holds a secret fails if it moves between that one and this. Set ARMATURE_SEAL_KEY on every server to one random value of 16 characters or more, and restart them.`,
    );
    if (isNew) board.tell('seal', '', { ...own, isNew: false });
  });
  board.tell('seal', '', { ...own, isNew: true });
}
