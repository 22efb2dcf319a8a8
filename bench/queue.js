// What the queue adds to a turn: two servers on a Redis that syncs each write, beside one server on SQLite.
import assert from 'node:assert/strict';
import { cleanUp, onTestFinished } from './support/cleanup.js';
import { newPlace } from './support/place.js';
import { loadSources } from './support/sources.js';
import { median } from './support/statistics.js';

const { startRedis, startServer } = await loadSources(['test/support/redis', 'test/support/server']);

const WARM_TURNS = 30;
const TURNS = 100;

export function run({ scratch }) {
  return measure(scratch).finally(cleanUp);
}

async function measure(scratch) {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  let hang = 'during';
  const place = await newPlace({ model: () => () => ({ text: 'Fine.', hang }) }, { scratch });
  const serve = async (more) => {
    const env = { ...place.env, ...more };
    const server = await startServer((args) => place.run(args, { env, reject: false }));
    return { ...server, ...(await server.connect()) };
  };
  const onRedis = { ARMATURE_STORE__TYPE: 'redis', ARMATURE_STORE__URL: redis.url };

  // Begun while there is one server, so that it is known which to kill.
  const doomed = await serve(onRedis);
  const session_id = await doomed.begin('Go');
  await doomed.next('LlmToken');
  hang = undefined;
  const queued = await serve(onRedis);
  queued.send('resume_session', { session_id });
  await queued.next('session_started');
  const killedAt = performance.now();
  await doomed.stop('SIGKILL');
  await endOfTurn(queued);
  const takeover = (performance.now() - killedAt) / 1000;

  const [alone] = await Promise.all([serve({}), serve(onRedis)]);
  const [withQueue, without] = [[], []];
  for (let turn = 0; turn < WARM_TURNS + TURNS; turn++) {
    withQueue.push(await timeTurn(queued));
    without.push(await timeTurn(alone));
  }
  const row = (what, part) => {
    const [ours, peer] = [withQueue, without].map((turns) =>
      median(turns.slice(WARM_TURNS).map((each) => each[part])),
    );
    const name = `serve: ${what}, through the queue against without`;
    return { name, ours, peer, unit: 'ms', ratio: peer / ours };
  };
  return [
    row('message to first token', 'token'),
    row('message to end of turn', 'end'),
    { name: "serve: a killed server's turn ends on another", ours: takeover, unit: 's' },
  ];
}

async function timeTurn(client) {
  const session_id = await client.begin();
  const sentAt = performance.now();
  client.send('message', { session_id, content: 'Go' });
  await client.next('LlmToken');
  const token = performance.now() - sentAt;
  await endOfTurn(client);
  return { token, end: performance.now() - sentAt };
}

async function endOfTurn(client) {
  assert.equal((await client.next('turn_complete')).data.content, 'Fine.');
}
