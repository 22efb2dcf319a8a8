import { onTestFinished } from '../cleanup.js';
import { loadSources } from '../sources.js';
import { turnOf } from './turn.js';

const { startServer } = await loadSources(['test/support/server']);

export const title = 'REST';

/** As in test/support/server.ts. It is asked to stop, so that it can write a profile. */
export async function serve(place) {
  const server = await startServer((args) => place.run(args, { reject: false }));
  onTestFinished(() => server.stop());
  return server;
}

export async function start(place) {
  const server = await serve(place);
  await (await fetch(`${server.url}/health`)).text();
  let approvals = [];

  /** Gives the body. `path` is under /api/agent. */
  async function request(method, path, sent) {
    const { status, body } = await server.api(method, path, sent);
    if (status >= 400) throw new Error(`${method} ${path} gave ${status}: ${JSON.stringify(body)}`);
    return body;
  }
  async function turn(path, sent) {
    const body = await request('POST', path, sent);
    place.session = body.session_id;
    approvals = body.approvals;
    return turnOf(body.status, body.result);
  }
  return {
    server,
    request,
    send: (task) => turn('/run', { task, session_id: place.session }),
    approve: () =>
      turn(`/sessions/${place.session}/approvals/${approvals[0].approval_id}`, { decision: 'allow' }),
  };
}
