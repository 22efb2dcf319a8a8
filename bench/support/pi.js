import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { execa } from 'execa';
import { programsIn } from './chat-programs.js';
import { onTestFinished } from './cleanup.js';
import { ISOLATED, installAgents } from './peers.js';

/** Listens in the peer's network, on the model's port, and passes all on to a socket file. */
const RELAY = `const net = require('node:net'), [, port, file] = process.argv;
  net.createServer({ noDelay: true }, (socket) => require('node:stream').pipeline(socket, net.connect(file), socket, () => {}))
    .listen(Number(port), '127.0.0.1', () => console.log('up'));`;

/** For a scenario's `prepare`, so that the relay's cost is not counted. Gives a function that runs `pi -p` in the place. */
export async function preparePi(place) {
  const { url, settings } = place.model;
  const { port } = new URL(url);
  const scratch = dirname(place.home);
  const file = join(scratch, 'model.sock');
  const outer = createServer((socket) =>
    pipeline(socket, connect(Number(port), '127.0.0.1'), socket, () => {}),
  );
  await once(outer.listen(file), 'listening');
  const inner = execa('unshare', [...ISOLATED, process.execPath, '-e', RELAY, port, file], { reject: false });
  onTestFinished(() => {
    outer.close();
    inner.kill();
    return inner;
  });
  await Promise.race([once(inner.stdout, 'data'), inner.then((failure) => Promise.reject(failure))]);

  const { command, env } = programsIn(
    scratch,
    await installAgents(),
    url,
    settings.models.default.api_key,
  ).pi;
  const entering = ['-t', String(inner.pid), '-U', '-n', '--preserve-credentials'];
  const options = {
    cwd: place.folder,
    env: { ...env, PATH: process.env.PATH },
    extendEnv: false,
    stdin: 'ignore',
  };
  return async (...args) => ({
    text: (await execa('nsenter', [...entering, ...command, '-p', ...args], options)).stdout,
  });
}
