// Two hundred sessions stream at once on one server. The floor is the same streams read straight from the model.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { WebSocket } from 'ws';
import { root } from './support/sources.js';
import { percentile } from './support/statistics.js';

const SESSIONS = 200;
const TOKENS = 200;
const TOKEN_MS = 50;
const FRAMES_A_TURN = 8;

export async function run() {
  const home = mkdtempSync(join(tmpdir(), 'armature-bench-'));
  const model = await startModel();
  const server = execa(process.execPath, [join(root, 'dist/cli.js'), 'serve', '--port', '0', '--json'], {
    cwd: home,
    extendEnv: false,
    reject: false,
    env: {
      ARMATURE_HOME: home,
      ARMATURE_MEMORY__ENABLED: 'false',
      ARMATURE_MODELS__DEFAULT__PROVIDER: 'openai',
      ARMATURE_MODELS__DEFAULT__NAME: 'bench-model',
      ARMATURE_MODELS__DEFAULT__BASE_URL: model.url,
    },
  });
  try {
    const failed = server.then(({ stderr }) => assert.fail(`The server ended: ${stderr}`));
    const address = JSON.parse(await Promise.race([once(createInterface(server.stdout), 'line'), failed]));
    const all = async (one) => (await Promise.all(Array.from({ length: SESSIONS }, one))).flat();
    const [floor] = await Promise.all([all(() => readDirectly(model.url)), converse(address)]);
    const before = usageOf(server.pid);
    model.expect(SESSIONS);
    const delays = await all(() => converse(address));
    const after = usageOf(server.pid);

    const name = `serve: ${SESSIONS} streaming sessions`;
    const delay = (what, share) => {
      const [ours, peer] = [delays, floor].map((values) => percentile(values, share));
      return {
        name: `${name}, ${what} delay of a token, against no server`,
        ours,
        peer,
        unit: 'ms',
        ratio: peer / ours,
      };
    };
    return [
      delay('median', 0.5),
      delay('99th percentile', 0.99),
      { name: `${name}, memory for each`, ours: (after.peak - before.resident) / SESSIONS, unit: 'KiB' },
      { name: `${name}, CPU for each token`, ours: (after.cpu - before.cpu) / delays.length, unit: 'µs' },
    ];
  } finally {
    server.kill();
    await server;
    model.close();
    rmSync(home, { recursive: true, force: true });
  }
}

/** Each token carries its number and the time at which it was sent. After `expect`, no reply starts until that many can. */
async function startModel() {
  const gate = new EventEmitter().setMaxListeners(0);
  let awaited = 0;
  const server = createServer(async (incoming, response) => {
    await text(incoming);
    if (--awaited > 0) await once(gate, 'open');
    else gate.emit('open');
    // Spread over one token's time, as unrelated replies are.
    await sleep(Math.random() * TOKEN_MS);
    const send = (delta, finish_reason = null) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (let index = 0; index < TOKENS; index++) {
      await sleep(TOKEN_MS);
      send({ role: 'assistant', content: `${index}@${performance.now().toFixed(3)} ` });
    }
    send({}, 'stop');
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const expect = (count) => {
    awaited = count;
  };
  return { url, expect, close: () => server.close() };
}

/** Throws unless the tokens come whole and in order. */
function tokenTimer() {
  const delays = [];
  const hear = (piece) => {
    for (const [, index, sent] of piece.matchAll(/(\d+)@([\d.]+)/g)) {
      assert.equal(Number(index), delays.length, 'A token was lost or misordered.');
      delays.push(performance.now() - sent);
    }
  };
  return { delays, hear };
}

async function readDirectly(url) {
  const { delays, hear } = tokenTimer();
  const [response] = await once(request(`${url}/chat/completions`, { method: 'POST' }).end(), 'response');
  await once(createInterface(response).on('line', hear), 'close');
  return delays;
}

async function converse({ url, token }) {
  const { delays, hear } = tokenTimer();
  const headers = { authorization: `Bearer ${token}` };
  const socket = new WebSocket(`${url.replace('http', 'ws')}/ws/agent`, 'armature.v1', { headers });
  await once(socket, 'open');
  socket.send(JSON.stringify({ action: 'start_session' }));
  let lastSeq = 0;
  socket.on('message', (bytes) => {
    const { type, session_id, seq, data } = JSON.parse(bytes);
    assert.ok(!data?.error, data?.error);
    if (seq) assert.equal(seq, ++lastSeq, 'A frame was lost or misordered.');
    if (type === 'session_started')
      socket.send(JSON.stringify({ action: 'message', session_id, content: 'Go' }));
    if (type === 'LlmToken') hear(data.delta);
    if (type === 'turn_complete') socket.close();
  });
  await once(socket, 'close');
  assert.deepEqual([delays.length, lastSeq], [TOKENS, FRAMES_A_TURN], 'The turn did not arrive whole.');
  return delays;
}

/** KiB, and microseconds of the main thread. */
function usageOf(pid) {
  const read = (name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
  const [resident, peak] = [/VmRSS:\s+(\d+)/, /VmHWM:\s+(\d+)/].map((field) =>
    Number(field.exec(read('status'))[1]),
  );
  return { resident, peak, cpu: Number.parseInt(read('schedstat'), 10) / 1000 };
}
