import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, LOOPBACK } from '../../src/solidx/platform/ports.js';

/** A private redis-server that keeps every write. `settings` are further arguments for it. Call `stop` when done. */
export async function startRedis(settings: string[] = []) {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'armature-redis-'));
  const own = `--bind ${LOOPBACK} --port ${port} --appendonly yes --appendfsync always`.split(' ');

  async function boot() {
    const child = spawn('redis-server', [...own, '--dir', folder, '--save', '', ...settings]);
    let log = '';
    await new Promise((resolve, reject) => {
      child.stdout.on('data', (text) => {
        log += text;
        if (log.includes('Ready to accept connections')) resolve(undefined);
      });
      child
        .once('error', reject)
        .once('exit', () => reject(new Error(`redis-server did not start:\n${log}`)));
    });
    return child;
  }
  let server = await boot();
  const kill = async () => void (server.kill('SIGKILL') && (await once(server, 'exit')));

  return {
    url: `redis://${LOOPBACK}:${port}`,
    port,
    kill,
    signal: (name: NodeJS.Signals) => server.kill(name),
    /** On the same port, with the same files. */
    async restart() {
      await kill();
      server = await boot();
    },
    async stop() {
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
