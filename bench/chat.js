// Measures the chat against pi and codex, in a pty behind an emulated screen. Linux only.
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { ISOLATED, installAgents } from './support/peers.js';

/** A key takes a few milliseconds, and two runs of one program differ by this much. */
const SAME_WITHIN_NOISE = 0.8;

export async function run() {
  await execa('unshare', [...ISOLATED, 'true']).catch((error) => {
    throw new Error(
      `The chat benchmark runs its peers only in a network namespace of their own. That needs Linux with "unshare -rn" and "ip": ${error.shortMessage}`,
    );
  });
  const bin = await installAgents();
  const [loadBefore] = loadavg();
  const script = join(import.meta.dirname, 'support/measure-chat.js');
  const { stdout } = await execa('unshare', [...ISOLATED, process.execPath, script, bin], {
    env: { PATH: process.env.PATH },
    extendEnv: false,
    stderr: 'inherit',
  });
  const { armature, pi, codex, long } = JSON.parse(stdout);
  console.log(`Load average: ${loadBefore.toFixed(1)} before, ${loadavg()[0].toFixed(1)} after`);

  const row = (name, figure, unit, peer, target, ours = armature) => ({
    name,
    unit,
    target,
    ours: ours[figure],
    peer: peer[figure],
    ratio: peer[figure] / ours[figure],
  });
  const none = (name, figure, unit) => ({
    ...row(name, figure, unit, pi, 1),
    ratio: armature[figure] === 0 ? Number.POSITIVE_INFINITY : 0,
  });
  return [
    row('Start to first echoed key (pi)', 'echoMs', 'ms', pi, 4),
    none('Keys lost during start-up, to be none (pi)', 'lostKeys', 'keys'),
    row('Idle memory (pi)', 'idleMiB', 'MiB', pi, 1.5),
    none('Idle CPU in 5 s, to be none (pi)', 'idleCpuMs', 'ms'),
    row('Streaming: CPU (codex)', 'streamCpuS', 's', codex, 2),
    row('Streaming: written (codex)', 'streamMB', 'MB', codex, 4),
    row('Streaming: key latency, p95 (codex)', 'streamKeyMs', 'ms', codex, 1),
    row('5,000 messages: resuming (a fresh start)', 'loadedMs', 'ms', armature, 0.5, long),
    row('5,000 messages: key latency (an empty session)', 'keyMs', 'ms', armature, SAME_WITHIN_NOISE, long),
  ];
}
