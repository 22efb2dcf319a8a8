import { on } from 'node:events';
import { serve } from './rest.js';
import { turnOf } from './turn.js';

export const title = 'WebSocket';

/** `client` is that of test/support/server.ts, with every frame so far in `frames`. */
export async function start(place) {
  const server = await serve(place);
  const client = await server.connect();
  let approvals = [];

  /** Sends an action about the place's session, and gives the first frame after it that `isLast`. */
  async function act(action, fields, isLast) {
    let read = client.frames.length;
    client.send(action, { session_id: place.session, ...fields });
    for await (const _ of on(client.socket, 'message', { close: ['close'] })) {
      const frame = client.frames[read++];
      if (frame.type === 'error') throw new Error(frame.data.error);
      if (isLast(frame)) return frame;
    }
    throw new Error(`The socket closed during ${action}.`);
  }
  async function turn(action, fields) {
    const { data } = await act(action, fields, ({ type }) => /^turn_(complete|paused)$/.test(type));
    approvals = data.approvals;
    return turnOf(data.status ?? 'waiting', data.content ?? '');
  }
  return {
    server,
    client,
    act,
    async send(content) {
      place.session ??= await client.begin();
      return turn('message', { content });
    },
    approve: () => turn('answer', { approval_id: approvals[0].approval_id, decision: 'allow' }),
  };
}
