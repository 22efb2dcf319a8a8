import { userInfo } from 'node:os';

/** Asked of the system, since anyone can set $USER. */
export function actorOf(frontEnd: string): string {
  try {
    return `${userInfo().username} (${frontEnd})`;
  } catch {
    // A container may run as an id that has no name.
    return `uid ${process.getuid?.()} (${frontEnd})`;
  }
}
