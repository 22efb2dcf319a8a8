import { expect, test } from 'vitest';
import { bearer, served } from '../support/server.js';

test('MCP over HTTP refuses deep bodies, large bodies and long batches, and goes on', async () => {
  const { url, token } = await served([], { env: { NODE_OPTIONS: '--max-old-space-size=128' } });
  const post = async (body) => {
    const headers = { ...bearer(token), 'content-type': 'application/json' };
    const response = await fetch(`${url}/mcp`, { method: 'POST', headers, body });
    return `${response.status} ${await response.text()}`;
  };
  const notice = { jsonrpc: '2.0', method: 'notifications/initialized' };
  expect(await post('['.repeat(4e6) + ']'.repeat(4e6))).toMatch(/^422 .*200 levels deep\. Flatten/);
  expect(await post(JSON.stringify(Array(100_000).fill(notice)))).toMatch(/^413 .*100 messages\. Send fewer/);
  expect(await post('{"jsonrpc":"2.0","id":1,"method":"tools/list"}')).toMatch(/^200 .*solid_apply/);
  expect(await post(' '.repeat(9e6))).toMatch(/^413 .*8 MiB\. Send less/);
});
