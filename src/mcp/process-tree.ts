import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { signalTree } from '../runtime/processes.js';

// It waits for its input to close, which also happens when Armature is killed outright. It then notes the
// process groups of all descendants, while their parents still live, and gives them half a second to leave by
// themselves and another after SIGTERM.
const WATCHER = `
trap '' PIPE
read -r _
groups=$(ps -A -o pid= -o ppid= -o pgid= | awk -v root="$1" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    found[root] = 1
    do {
      grew = 0
      for (pid in parent) if (!(group[pid] in found) && (parent[pid] in group) && (group[parent[pid]] in found)) {
        found[group[pid]] = grew = 1
      }
    } while (grew)
    for (id in found) if (id != root) print id
  }')
set -- "$1" $groups
echo
send() { signal=$1; shift; left=1; for id; do kill -s "$signal" -- "-$id" && left=0; done; return $left; }
for next in TERM KILL; do
  for _ in 1 2 3 4 5 6 7 8 9 10; do send 0 "$@" || exit; sleep 0.05; done
  send $next "$@"
done
`;

/**
 * Makes sure that a detached process and its descendants end with Armature, however that ends.
 * The function that it returns ends them sooner: first by `askToLeave`, then by signals.
 */
export function watchTree(pid: number, askToLeave: () => void): () => Promise<void> {
  // Windows has no /bin/sh, and can find the descendants only while their root lives.
  if (process.platform === 'win32') return async () => signalTree(pid, 'SIGKILL');
  const watcher = spawn('/bin/sh', ['-c', WATCHER, 'armature-mcp-watcher', String(pid)], {
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  watcher.stdout.once('data', askToLeave);
  const ended = Promise.allSettled([once(watcher, 'exit')]);
  return async () => {
    watcher.stdin.destroy();
    await ended;
  };
}
