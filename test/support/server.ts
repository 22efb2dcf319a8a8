import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { PROTOCOL } from '../../src/server/protocol.js';
import { armatureIn } from './cli.js';
import { tempFolder } from './temp.js';

export const TOKEN = 'a-token-for-the-tests';
export const bearer = (secret) => ({ authorization: `Bearer ${secret}` });

/** The built program's `serve` on a free port, with a scripted model. `start` runs another on the same home. */
export async function served(script, { cwd = tempFolder(), env = {}, args = [] } = {}) {
  const armature = await armatureIn(cwd, script, { env: { ARMATURE_TOKEN: TOKEN, ...env } });
  const start = () => startServer(armature.run, args);
  return { ...armature, cwd, start, ...(await start()) };
}

/** `run` starts the built program with the given arguments. */
export async function startServer(run, args = []) {
  const child = run(['serve', '--port', '0', '--json', ...args]);
  const stop = (signal = 'SIGTERM') => {
    if (child.exitCode === null && child.signalCode === null) process.kill(child.pid, signal);
    return child;
  };
  onTestFinished(async () => void (await stop('SIGKILL')));
  const failed = child.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), failed]);
  const { url, token = TOKEN } = JSON.parse(line);
  const api = async (method, path, body = undefined, headers = bearer(token)) => {
    const response = await fetch(`${url}/api/agent${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };
  const connect = (options = {}) => connectTo(url, { headers: bearer(token), ...options });
  return { url, token, api, connect, stop };
}

/** With `protocols: []`, it is a client written for solidx-agent. */
export async function connectTo(url, { protocols = [PROTOCOL], ...options } = {}) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/ws/agent`, protocols, options);
  onTestFinished(() => socket.terminate());
  const frames = [];
  let read = 0;
  socket.on('message', (data) => frames.push(JSON.parse(String(data))));
  const closed = new Promise((resolve) => socket.once('close', resolve));
  await once(socket, 'open');
  const send = (action, fields = {}) => socket.send(JSON.stringify({ action, ...fields }));

  /** The next frame of this type, after the one that was last returned. */
  async function next(type) {
    while (true) {
      while (read < frames.length) if (frames[read++].type === type) return frames[read - 1];
      await Promise.race([once(socket, 'message'), closed]);
      if (read === frames.length) throw new Error(`Closed before ${type}: ${JSON.stringify(frames.at(-1))}`);
    }
  }

  /** Starts a session, sends its first message if given one, and returns its id. */
  async function begin(content = undefined, fields = {}) {
    send('start_session', fields);
    const { session_id } = await next('session_started');
    if (content) send('message', { session_id, content, ...fields });
    return session_id;
  }

  const numbered = () => frames.filter(({ seq }) => seq);
  return { socket, frames, numbered, closed, send, next, begin };
}
