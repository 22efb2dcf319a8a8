import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { official, support } from '../../support/mcp/index.js';
import { mcpOn, TOKEN } from '../../support/mcp-server.js';
import { tempFolder } from '../../support/temp.js';

// The others call the suite's own tools, resources and prompts, or need logging, subscriptions or resumable streams.
const PASSING = [
  'server-initialize',
  'ping',
  'completion-complete',
  'tools-list',
  'server-sse-multiple-streams',
  'resources-list',
  'prompts-list',
  'dns-rebinding-protection',
];

/** The suite can send no header, so this adds the token, and passes all else on as it is. */
async function withToken(url) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${TOKEN}` };
    const forwarded = request(url, { method: incoming.method, headers }, (response) => {
      outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
      response.pipe(outgoing);
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/mcp`;
}

test("passes the conformance suite's server scenarios that need none of its fixtures", async () => {
  const url = await withToken((await mcpOn().listen()).url);
  const { stdout } = await execa(
    process.execPath,
    ['--import', support('glob-sync.js'), official('conformance'), 'server', '--url', url, '--suite', 'all'],
    { cwd: tempFolder(), reject: false },
  );
  const passed = [...stdout.matchAll(/✓ ([\w-]+): [1-9]\d* passed, 0 failed/g)].map(([, name]) => name);
  expect(passed).toEqual(expect.arrayContaining(PASSING));
});
