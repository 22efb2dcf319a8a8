// What the queue adds to a turn: two servers on a Redis that syncs each write, beside one server on SQLite.
import assert from 'node:assert/strict';
import { on, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { WebSocket } from 'ws';
import { loadSources, root } from './support/sources.js';
import { median } from './support/statistics.js';

const WARM_TURNS = 30;
const TURNS = 100;
const TOKEN = 'a-token-for-the-bench';

export async function run() {
  const { startModelServer, startRedis } = await loadSources([
    'test/support/model-server/index',
    'test/support/redis',
  ]);
  const folder = mkdtempSync(join(tmpdir(), 'armature-bench-'));
  const redis = await startRedis();
  let mustHang = false;
  const model = await startModelServer('openai', () => ({
    text: 'Fine.',
    ...(mustHang && { hang: 'during' }),
  }));
  const children = [];
  const serve = async (env) => {
    const child = execa(process.execPath, [join(root, 'dist/cli.js'), 'serve', '--port', '0', '--json'], {
      cwd: folder,
      extendEnv: false,
      reject: false,
      env: {
        ARMATURE_HOME: join(folder, `home-${children.length}`),
        ARMATURE_TOKEN: TOKEN,
        ARMATURE_MEMORY__ENABLED: 'false',
        ...model.env,
        ...env,
      },
    });
    children.push(child);
    const { url } = JSON.parse(await once(createInterface(child.stdout), 'line'));
    return { child, ...(await connect(url)) };
  };
  try {
    const onRedis = { ARMATURE_STORE__TYPE: 'redis', ARMATURE_STORE__URL: redis.url };
    const [alone, doomed] = await Promise.all([serve({}), serve(onRedis)]);
    // Begun while there is one server, so that it is known which to kill.
    mustHang = true;
    const session_id = await doomed.begin();
    await doomed.ask({ action: 'message', session_id, content: 'Go' }, 'LlmToken');
    mustHang = false;
    const queued = await serve(onRedis);
    await queued.ask({ action: 'resume_session', session_id }, 'session_started');
    const killedAt = performance.now();
    doomed.child.kill('SIGKILL');
    await queued.until('turn_complete');
    const takeover = (performance.now() - killedAt) / 1000;

    await serve(onRedis);
    const [ours, peer] = [[], []];
    for (let turn = 0; turn < WARM_TURNS + TURNS; turn++) {
      ours.push(await timeTurn(queued));
      peer.push(await timeTurn(alone));
    }
    const row = (name, part) => {
      const [queue, none] = [ours, peer].map((turns) =>
        median(turns.slice(WARM_TURNS).map((each) => each[part])),
      );
      return {
        name: `serve: ${name}, through the queue against without`,
        ours: queue,
        peer: none,
        unit: 'ms',
        ratio: none / queue,
      };
    };
    return [
      row('message to first token', 'token'),
      row('message to end of turn', 'end'),
      { name: "serve: a killed server's turn ends on another", ours: takeover, unit: 's' },
    ];
  } finally {
    for (const child of children) child.kill('SIGKILL');
    await Promise.all([...children, model.close(), redis.stop()]);
    rmSync(folder, { recursive: true, force: true });
  }
}

async function timeTurn({ begin, ask, until }) {
  const session_id = await begin();
  const sentAt = performance.now();
  await ask({ action: 'message', session_id, content: 'Go' }, 'LlmToken');
  const token = performance.now() - sentAt;
  await until('turn_complete');
  return { token, end: performance.now() - sentAt };
}

async function connect(url) {
  const headers = { authorization: `Bearer ${TOKEN}` };
  const socket = new WebSocket(`${url.replace('http', 'ws')}/ws/agent`, 'armature.v1', { headers });
  const messages = on(socket, 'message', { close: ['close'] });
  await once(socket, 'open');
  const until = async (type) => {
    while (true) {
      const frame = JSON.parse((await messages.next()).value[0]);
      assert.ok(!frame.data?.error, frame.data?.error);
      if (frame.type === type) return frame;
    }
  };
  const ask = (action, type) => {
    socket.send(JSON.stringify(action));
    return until(type);
  };
  return {
    until,
    ask,
    begin: async () => (await ask({ action: 'start_session' }, 'session_started')).session_id,
  };
}
