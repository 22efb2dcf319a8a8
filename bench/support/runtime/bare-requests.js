// A floor: bare-requests.js SETTINGS COUNT asks the model so many times, one after another, and prints the last reply.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

const { base_url, api_key, name } = JSON.parse(process.argv[2]);
const body = JSON.stringify({ model: name, stream: true, messages: [{ role: 'user', content: 'Go on' }] });
const headers = { authorization: `Bearer ${api_key}`, 'content-type': 'application/json' };
let reply;
for (let left = Number(process.argv[3]); left > 0; left--) {
  const response = await new Promise((resolve, reject) =>
    request(`${base_url}/chat/completions`, { method: 'POST', headers }, resolve)
      .on('error', reject)
      .end(body),
  );
  reply = await text(response);
}
console.log(reply);
