// The least that a Node server can do: pass a model's tokens on to a socket. It keeps, checks and masks nothing.
import { once } from 'node:events';
import { request } from 'node:http';
import { createParser } from 'eventsource-parser';
import { WebSocketServer } from 'ws';

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
server.on('connection', (socket) => {
  const send = (type, data) => socket.send(JSON.stringify({ type, data }));
  const parser = createParser({
    onEvent({ data }) {
      if (data === '[DONE]') send('turn_complete');
      else send('LlmToken', { delta: JSON.parse(data).choices[0].delta.content ?? '' });
    },
  });
  socket.on('message', (bytes) => {
    if (JSON.parse(bytes).action === 'start_session') return send('session_started');
    const relay = (response) => response.setEncoding('utf8').on('data', parser.feed);
    request(`${process.argv[2]}/chat/completions`, { method: 'POST' }, relay).end();
  });
});
await once(server, 'listening');
console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
