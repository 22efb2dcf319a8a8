// Two hundred sessions stream at once on one server. The floor is a bare relay of the same streams.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { WebSocket } from 'ws';
import { kibibytesOf, procFile } from './support/processes.js';
import { root } from './support/sources.js';
import { percentile } from './support/statistics.js';

const SESSIONS = 200;
const TOKENS = 200;
const TOKEN_MS = 50;
const FRAMES_A_TURN = 8;

export async function run({ scratch }) {
  const home = mkdtempSync(join(scratch, 'serve-'));
  const model = await startModel();
  const env = {
    ARMATURE_HOME: home,
    ARMATURE_MEMORY__ENABLED: 'false',
    ARMATURE_MODELS__DEFAULT__PROVIDER: 'openai',
    ARMATURE_MODELS__DEFAULT__NAME: 'bench-model',
    ARMATURE_MODELS__DEFAULT__BASE_URL: model.url,
  };
  const start = (file, ...args) =>
    execa(process.execPath, [join(root, file), ...args], { cwd: home, env, extendEnv: false, reject: false });
  try {
    const floor = await measure(start('bench/support/bare-relay.js', model.url), model, 0);
    const served = await measure(
      start('dist/cli.js', 'serve', '--port', '0', '--json'),
      model,
      FRAMES_A_TURN,
    );
    const row = (what, key, unit, target) => {
      const [ours, peer] = [served[key], floor[key]];
      const name = `serve: ${SESSIONS} streaming sessions, ${what}, against a bare relay`;
      return { name, ours, peer, unit, ratio: peer / ours, target };
    };
    // Delays swing with whatever else the machine does, so they have no target.
    return [
      row('median delay of a token', 'median', 'ms'),
      row('99th percentile delay of a token', 'slowest', 'ms'),
      row('memory for each', 'memory', 'KiB', 1 / 6),
      row('CPU for each token', 'cpu', 'µs', 1 / 3),
    ];
  } finally {
    model.close();
  }
}

async function measure(server, model, numberedFrames) {
  try {
    const failed = server.then(({ stderr }) => assert.fail(`The server ended: ${stderr}`));
    const address = JSON.parse(await Promise.race([once(createInterface(server.stdout), 'line'), failed]));
    await converse(address, numberedFrames);
    const before = usageOf(server.pid);
    model.expect(SESSIONS);
    const sessions = Array.from({ length: SESSIONS }, () => converse(address, numberedFrames));
    const delays = (await Promise.all(sessions)).flat();
    const after = usageOf(server.pid);
    return {
      median: percentile(delays, 0.5),
      slowest: percentile(delays, 0.99),
      memory: (after.peak - before.resident) / SESSIONS,
      cpu: (after.cpu - before.cpu) / delays.length,
    };
  } finally {
    server.kill();
    await server;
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

async function converse({ url, token }, numberedFrames) {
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
  assert.deepEqual([delays.length, lastSeq], [TOKENS, numberedFrames], 'The turn did not arrive whole.');
  return delays;
}

/** KiB, and microseconds of the main thread. */
function usageOf(pid) {
  const [resident, peak] = ['VmRSS', 'VmHWM'].map((field) => kibibytesOf(pid, field));
  return { resident, peak, cpu: Number.parseInt(procFile(pid, 'schedstat'), 10) / 1000 };
}
